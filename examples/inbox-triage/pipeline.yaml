# yaml-language-server: $schema=../../agent/pipeline.schema.json
specialists:
  triage:
    type: reader
    kinds: [email, text, pdf, document]
    prompt: Sort this mail or attachment from a small shop's inbox.
    fields:
      category: {options: [invoice, complaint, other], required: true}
      urgent: {type: boolean, description: it needs an answer today}
      gist: {type: text, description: one sentence}
    route:
      field: category
      to: {invoice: bills, complaint: complaints}  # "other" ends here
    summary: "{gist}"

  bills:
    type: reader
    prompt: Extract what we must pay, and when.
    fields:
      supplier: string
      total: {type: money, required: true}
      due: date
    summary: "Pay {supplier} {total} by {due}."

  complaints:
    type: reader
    prompt: Extract the details of this customer's complaint.
    fields:
      order: {type: string, required: true, description: the order number}
      wants: [refund, replacement, other]
    checks:
      - {field: order, pattern: 'SO-\d{5}'}
    summary: "A complaint about order {order}; wanted: {wants}."
