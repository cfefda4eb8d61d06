# yaml-language-server: $schema=../../agent/pipeline.schema.json
specialists:
  invoices:
    type: reader
    kinds: [text, pdf, document, table, email, image]
    prompt: Extract the details of this invoice.
    fields:
      vendor: {type: string, required: true, description: the company that issued it}
      number: {type: string, description: the invoice number}
      date: {type: date, required: true, description: the invoice date}
      lines:
        type: list
        description: every line that is charged or credited, shipping and discounts included
        fields:
          description: string
          quantity: number
          amount: {type: number, description: the line's total}
      tax: {type: number, description: "the VAT or sales tax added on top of the lines, null if they include it"}
      total: {type: money, required: true, description: the amount due}
    checks:
      # A subtotal is on the page too, so evidence alone would accept it as the total.
      - {field: total, sum_of: [lines.amount, tax], tolerance: 0.02, final: true}
      - {field: date, min: 2000-01-01}
    summary: "Invoice {number} from {vendor}, for {total}."
