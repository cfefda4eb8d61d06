# What each tenant and role may do. docs/policies.md has every rule.
# A caller is bound by `everyone`, their role, their tenant, and their role in that tenant, all at once.
everyone:
  injections: flag # or withhold
  # tools: {deny: [shell, python]}
  # blocked_topics: [salar*, merger plans]
  # redact: [email, phone, card, account]

# `fumehood users add --role` takes these. The command line acts as admin.
roles:
  user: {}
  admin: {}
  # support:
  #   tools: {allow: [search, read_item]}
  #   filters: [{field: kind, op: in, value: [pdf, email]}]

# Once this names one tenant, it must name them all.
# tenants:
#   acme:
#     redact: [card, account]
#     roles:
#       user: {blocked_topics: [layoffs]}
