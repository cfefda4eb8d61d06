# yaml-language-server: $schema=../../../assistant/assistants.schema.json
assistants:
  writer:
    type: reflect
    prompt: Write short notes to our suppliers. Take each figure from the files.
    tools: [search, read_item]
    critic_prompt: |
      Each figure must stand in a tool's result.
      A note must end with "Please reply within seven days. Accounts, Lantern Books"
    limits: {revisions: 2}
