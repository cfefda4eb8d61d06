specialists:
  trial:
    kinds: [text]
    tools: [$name]
    prompt: Measure the text, then say what you found in one sentence.
