# A pipeline of one reader. To use it beside others, move it under their `specialists`: each kind starts in one place.
# docs/readers.md lists the types of field, checks and routes.
specialists:
  $name:
    type: reader
    kinds: [text, pdf, document, table, email]
    prompt: Find these details in the document.
    fields:
      subject: {type: string, description: what the document is about}
      date: {type: date, description: when it was written}
      total: {type: number, description: the amount due}
