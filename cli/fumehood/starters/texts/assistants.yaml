assistants:
  trial:
    tools: [$name]
    prompt: Use your tool to answer.
