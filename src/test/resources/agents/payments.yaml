# The input of each tool tells FakeTools what to do.
name: payments
tenants: [shop]
prices: {input: 4, output: 20, cache_read: 0.2, cache_write: 5}
tools:
  - name: refund
    http: {url: "${TOOLS_URL}/refund"}
    guards: [{when: "has(input.amount) && input.amount > 100", ask: A manager must approve.}]
  - {name: email, http: {url: "${TOOLS_URL}/email"}}
  - {name: unattended, after_unknown: deny, http: {url: "${TOOLS_URL}/unattended"}}
  - {name: keyed, repeatable: true, http: {url: "${TOOLS_URL}/keyed"}}
  - {name: read, input_schema: {type: object, properties: {status: {}, reset: {}}}, http: {method: GET, url: "${TOOLS_URL}/read"}}
  - {name: banned, http: {url: "${TOOLS_URL}/banned"}, guards: [{when: "true", deny: Not here.}]}
  - {name: pick, client: true}
