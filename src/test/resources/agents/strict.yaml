name: strict
tenants: [shop]
vars: [level]
tools:
  - name: grant
    description: Is strict, with rules that the API does not take.
    input_schema:
      type: object
      properties: {days: {type: integer, minimum: 1}, role: {}}
      required: [days, role]
    strict: true
    http: {url: "${TOOLS_URL}/grant"}
    guards: [{when: "input.role == 'admin' && vars.level != 7", deny: Not an admin.}]
