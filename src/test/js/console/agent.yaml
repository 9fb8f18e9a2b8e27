name: clerk
description: Shows the console at its edges.
vars: [customer_id]
tools:
  - name: fetch_page
    description: Read a page.
    input_schema: {type: object}
    http: {method: GET, url: "${TOOLS_URL}/page"}
  - name: pick_address
    description: Ask the customer.
    input_schema: {type: object}
    client: true
  - name: refund
    description: Pay money back.
    http: {url: "${TOOLS_URL}/refund"}
    guards: [{when: "true", ask: A manager must approve.}]
