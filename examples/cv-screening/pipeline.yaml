# yaml-language-server: $schema=../../agent/pipeline.schema.json
specialists:
  cvs:
    type: reader
    kinds: [text, pdf, document]
    prompt: Read this CV for a vacancy as a backend engineer. Report what it states, and judge nothing.
    fields:
      name: {type: string, required: true}
      email: {type: string, required: true}
      role: {type: string, description: the current or latest job title}
      years_of_experience:
        type: integer
        description: in paid software work; work it out from the dates if no figure is given
        grounded: false
      skills: list of strings
      degree: {options: [doctorate, master, bachelor, other], description: the highest one}
      needs_visa: boolean
      profile: {type: text, description: one sentence on what they have done}
    checks:
      - {field: email, pattern: '\S+@\S+\.\S+'}
      - {field: years_of_experience, min: 0, max: 60}
    summary: "{name}, {role}."
