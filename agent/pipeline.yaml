# yaml-language-server: $schema=pipeline.schema.json
# Who handles each kind of file. docs/pipeline.md lists every key.
#
# These specialists are blind: the model is told the kind, calls a sandbox tool, and sees only the
# numbers that come back. To pull fields out of documents, see the readers in examples/.
specialists:
  text:
    kinds: [text]
    tools: [process_text]
    prompt: Measure the text, then say what you found in one sentence.
  image:
    kinds: [image]
    tools: [process_image]
    prompt: Measure the image, then say what you found in one sentence.
  pdf:
    kinds: [pdf]
    tools: [process_pdf]
    prompt: Measure the PDF, then say what you found in one sentence.
  document:
    kinds: [document]
    tools: [process_document]
    prompt: Measure the document, then say what you found in one sentence.
  table:
    kinds: [table]
    tools: [process_table]
    prompt: Measure the spreadsheet, then say what you found in one sentence.
  email:
    kinds: [email]
    tools: [process_email]
    prompt: Measure the mail, then say what you found in one sentence.
  archive:
    kinds: [archive]
    tools: [process_archive]
    prompt: Measure the archive, then say what you found in one sentence.
  binary:
    kinds: [binary]
    tools: [process_binary]
    prompt: Measure the file, then say what you found in one sentence.
