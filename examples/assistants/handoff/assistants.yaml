# yaml-language-server: $schema=../../../assistant/assistants.schema.json
entry: desk
assistants:
  desk:
    prompt: Greet the user, and pass them to whoever can help.
    handoffs: [bookkeeper, archivist]
  bookkeeper:
    description: Computes a total, an average or a count, by vendor or by month.
    prompt: Compute totals with query_table, and pass on its notes.
    tools: [query_table]
    handoffs: [archivist]
  archivist:
    description: Finds the date, the number or the wording of one invoice.
    prompt: Find the date, number or wording in the invoice, and name its file.
    tools: [search, read_item]
    handoffs: [bookkeeper]
