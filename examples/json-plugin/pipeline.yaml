specialists:
  json:
    kinds: [json]
    tools: [process_json]
    prompt: Measure the JSON, then say what you found in one sentence.
  text:
    kinds: [text]
    tools: [process_text]
    prompt: Measure the text, then say what you found in one sentence.
