# Written by hand, since the resources take raw bytes. OpenApiTest holds it to what the service does.
openapi: 3.1.0
info:
  title: Roundtrip
  version: "1"
  description: >-
    Runs the Claude agent loop. Post a message to a session, and Roundtrip calls the model and its tools until there is
    an answer. Every error is an RFC 9457 problem with a stable `code`. Responses may gain fields; requests with an
    unknown field are refused. If `Accept` lists both JSON and events, the first of them wins.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers: [{url: /}]
security: [{bearer: []}]
tags:
  - {name: Turns, description: One user message and all that follows it.}
  - {name: Sessions, description: "One conversation with one agent, and what happened in it."}
  - {name: Agents, description: "A named model, prompt and tools."}

paths:
  /v1/turns:
    post:
      tags: [Turns]
      operationId: startTurnInNewSession
      summary: Start a turn in a new session
      description: Scope `chat`. With an `Idempotency-Key`, a retry finds the same session.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/LastEventId"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Traceparent"
      requestBody: {$ref: "#/components/requestBodies/NewTurn"}
      responses:
        "200": {$ref: "#/components/responses/TurnAtRest"}
        "202": {$ref: "#/components/responses/TurnUnderWay"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/KeyReused"}
        "429": {$ref: "#/components/responses/Busy"}
        "502": {$ref: "#/components/responses/TurnFailed"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}

  /v1/sessions/{id}/turns:
    parameters: [{$ref: "#/components/parameters/Session"}]
    post:
      tags: [Turns]
      operationId: startTurn
      summary: Start a turn
      description: >-
        Scope `chat`, or a browser token. The first turn creates the session. The answer is JSON once the turn ends or
        waits, events with `Accept: text/event-stream`, or a 202 at once with `Prefer: respond-async`.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/LastEventId"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Traceparent"
      requestBody: {$ref: "#/components/requestBodies/NewTurn"}
      responses:
        "200": {$ref: "#/components/responses/TurnAtRest"}
        "202": {$ref: "#/components/responses/TurnUnderWay"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/KeyReused"}
        "429": {$ref: "#/components/responses/Busy"}
        "502": {$ref: "#/components/responses/TurnFailed"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}
    get:
      tags: [Turns]
      operationId: listTurns
      summary: List a session's turns, oldest first
      description: Scope `read`, or a browser token.
      security: [{bearer: []}, {browserTokenInUrl: []}]
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
      responses:
        "200":
          description: A page of turns.
          content: {application/json: {schema: {$ref: "#/components/schemas/TurnPage"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}

  /v1/sessions/{id}/turns/{turn}:
    parameters: [{$ref: "#/components/parameters/Session"}, {$ref: "#/components/parameters/Turn"}]
    get:
      tags: [Turns]
      operationId: getTurn
      summary: Read a turn
      description: "Scope `read`, or a browser token. `Prefer: wait=N` waits for it to end or to need an answer."
      security: [{bearer: []}, {browserTokenInUrl: []}]
      parameters: [{$ref: "#/components/parameters/Prefer"}]
      responses:
        "200":
          description: The turn, whatever its status.
          content: {application/json: {schema: {$ref: "#/components/schemas/Turn"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}

  /v1/sessions/{id}/turns/{turn}/cancel:
    parameters: [{$ref: "#/components/parameters/Session"}, {$ref: "#/components/parameters/Turn"}]
    post:
      tags: [Turns]
      operationId: cancelTurn
      summary: Cancel a turn
      description: Scope `chat`, or a browser token. A turn that has ended stays as it is.
      responses:
        "200":
          description: The turn has ended.
          content: {application/json: {schema: {$ref: "#/components/schemas/Turn"}}}
        "202": {$ref: "#/components/responses/TurnUnderWay"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}

  /v1/sessions/{id}/turns/{turn}/answers:
    parameters: [{$ref: "#/components/parameters/Session"}, {$ref: "#/components/parameters/Turn"}]
    post:
      tags: [Turns]
      operationId: answerTurn
      summary: Approve, deny or give the result of pending calls
      description: >-
        Scope `approve` for approvals and `chat` for results; a browser token can give the results of client tools. The
        first answer to a call wins, and repeating it is harmless. The reply is as for starting a turn.
      parameters:
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/LastEventId"
        - $ref: "#/components/parameters/After"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Answers"}}}
      responses:
        "200": {$ref: "#/components/responses/TurnAtRest"}
        "202": {$ref: "#/components/responses/TurnUnderWay"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "502": {$ref: "#/components/responses/TurnFailed"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}

  /v1/sessions:
    post:
      tags: [Sessions]
      operationId: createSession
      summary: Create a session, empty or from a history
      description: Scope `chat`.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewSession"}}}
      responses:
        "201": {$ref: "#/components/responses/SessionCreated"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422":
          description: "`invalid_transcript`: the Messages API would refuse these `messages`."
          content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}
    get:
      tags: [Sessions]
      operationId: listSessions
      summary: List sessions, newest first
      description: Scope `read`.
      parameters:
        - {name: status, in: query, description: Only those that wait for an answer., schema: {type: string, enum: [waiting]}}
        - $ref: "#/components/parameters/Cursor"
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 200, default: 50}}
      responses:
        "200":
          description: A page of sessions.
          content: {application/json: {schema: {$ref: "#/components/schemas/SessionPage"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}

  /v1/sessions/{id}:
    parameters: [{$ref: "#/components/parameters/Session"}]
    get:
      tags: [Sessions]
      operationId: getSession
      summary: Read a session
      description: Scope `read`, or a browser token.
      security: [{bearer: []}, {browserTokenInUrl: []}]
      responses:
        "200":
          description: The session.
          content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}
    delete:
      tags: [Sessions]
      operationId: deleteSession
      summary: Erase a session
      description: Scope `chat`.
      responses:
        "204": {description: It is gone.}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}

  /v1/sessions/{id}/fork:
    parameters: [{$ref: "#/components/parameters/Session"}]
    post:
      tags: [Sessions]
      operationId: forkSession
      summary: Make a new session from finished turns
      description: Scope `chat`.
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Fork"}}}
      responses:
        "201": {$ref: "#/components/responses/SessionCreated"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}

  /v1/sessions/{id}/tokens:
    parameters: [{$ref: "#/components/parameters/Session"}]
    post:
      tags: [Sessions]
      operationId: createBrowserToken
      summary: Issue a browser token for this session
      description: >-
        Scopes `chat` and `read`; the service needs `ROUNDTRIP_SECRET`. The token can chat, watch and answer client
        tools. It cannot approve, or see thinking, `vars`, or the inputs and results of server-side tools.
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/NewBrowserToken"}}}
      responses:
        "201":
          description: The token.
          content: {application/json: {schema: {$ref: "#/components/schemas/BrowserToken"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}

  /v1/sessions/{id}/events:
    parameters: [{$ref: "#/components/parameters/Session"}]
    get:
      tags: [Sessions]
      operationId: listEvents
      summary: Read or follow a session's events
      description: >-
        Scope `read`, or a browser token. A live stream, unless `Accept` asks for JSON. In place of a 503, a browser's
        `EventSource` gets a stream that only tells it to retry.
      security: [{bearer: []}, {browserTokenInUrl: []}]
      parameters:
        - $ref: "#/components/parameters/LastEventId"
        - $ref: "#/components/parameters/After"
        - {name: limit, in: query, description: For JSON., schema: {type: integer, minimum: 1, maximum: 5000, default: 500}}
      responses:
        "200":
          description: The events after the given one, or from the start.
          content:
            application/json: {schema: {$ref: "#/components/schemas/EventPage"}}
            text/event-stream: {schema: {$ref: "#/components/schemas/EventStream"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}

  /v1/sessions/{id}/messages:
    parameters: [{$ref: "#/components/parameters/Session"}]
    get:
      tags: [Sessions]
      operationId: getContext
      summary: Read the context, ready for the Messages API
      description: Scope `read`.
      parameters:
        - name: before
          in: query
          description: The context as it was before this event, which is no delta.
          schema: {type: string}
        - {name: prompt, in: query, description: Adds `system` and `tools`., schema: {type: boolean, default: false}}
      responses:
        "200":
          description: The context.
          content: {application/json: {schema: {$ref: "#/components/schemas/Context"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}

  /v1/sessions/{id}/transcript:
    parameters: [{$ref: "#/components/parameters/Session"}]
    get:
      tags: [Sessions]
      operationId: getTranscript
      summary: Read the whole conversation, numbered and labelled
      description: Scope `read`.
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - {name: limit, in: query, description: In turns., schema: {type: integer, minimum: 1, maximum: 500, default: 50}}
      responses:
        "200":
          description: A page of the transcript.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Transcript"}}
            text/plain: {schema: {type: string}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}

  /v1/transcripts/check:
    post:
      tags: [Sessions]
      operationId: checkTranscript
      summary: Check and label any message history
      description: Scope `read`. Nothing is stored.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/History"}}}
      responses:
        "200":
          description: The report, also for a history that is not valid.
          content:
            application/json: {schema: {$ref: "#/components/schemas/TranscriptCheck"}}
            text/plain: {schema: {type: string}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}

  /v1/agents:
    get:
      tags: [Agents]
      operationId: listAgents
      summary: List the agents that the tenant may use
      description: Scope `read`.
      responses:
        "200":
          description: The agents.
          content: {application/json: {schema: {$ref: "#/components/schemas/AgentList"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        default: {$ref: "#/components/responses/Other"}

  /v1/agents/{name}:
    parameters: [{$ref: "#/components/parameters/Agent"}]
    get:
      tags: [Agents]
      operationId: getAgent
      summary: Read an agent, without its URLs or secrets
      description: Scope `read`.
      responses:
        "200":
          description: The agent.
          content: {application/json: {schema: {$ref: "#/components/schemas/Agent"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        default: {$ref: "#/components/responses/Other"}

  /v1/agents/{name}/ag-ui:
    parameters: [{$ref: "#/components/parameters/Agent"}]
    post:
      tags: [Agents]
      operationId: runAgUi
      summary: Run a turn in the AG-UI 1.0 protocol
      description: Scope `chat`, or a browser token; approving or denying by `resume` needs `approve`.
      parameters: [{$ref: "#/components/parameters/Traceparent"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RunAgentInput"}}}
      responses:
        "200":
          description: AG-UI events, from `RUN_STARTED` to `RUN_FINISHED` or `RUN_ERROR`.
          content: {text/event-stream: {schema: {type: string}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/KeyReused"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}

components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: An API key, an OIDC access token or a browser token. A service with no keys and no OIDC needs none.
    browserTokenInUrl:
      type: apiKey
      in: query
      name: access_token
      description: A browser token, for `EventSource`, which cannot set a header. Keys are refused here.

  parameters:
    Session: {name: id, in: path, required: true, schema: {$ref: "#/components/schemas/SessionId"}}
    Turn: {name: turn, in: path, required: true, schema: {type: string}}
    Agent: {name: name, in: path, required: true, schema: {type: string}}
    Cursor: {name: cursor, in: query, description: The `next_cursor` of the page before., schema: {type: string}}
    After: {name: after, in: query, description: "As `Last-Event-ID`, which wins over it.", schema: {type: string}}
    LastEventId: {name: Last-Event-ID, in: header, description: Events begin after this one., schema: {type: string}}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: A repeated key attaches to its first turn, for as long as the session lives.
      schema: {type: string, minLength: 1, maxLength: 256}
    Prefer:
      name: Prefer
      in: header
      description: "`respond-async` answers at once; `wait=N` waits at most N seconds, up to an hour."
      schema: {type: string}
    Traceparent: {name: traceparent, in: header, description: The W3C trace to continue., schema: {type: string}}

  headers:
    Location: {description: The path at which to read it., schema: {type: string}}
    RetryAfter: {description: In seconds., schema: {type: integer}}

  requestBodies:
    NewTurn:
      required: true
      content: {application/json: {schema: {$ref: "#/components/schemas/NewTurn"}}}

  responses:
    TurnAtRest:
      description: The turn once it has ended or waits, or its events up to then.
      headers: {Location: {description: "With events, the path of the turn.", schema: {type: string}}}
      content:
        application/json: {schema: {$ref: "#/components/schemas/Turn"}}
        text/event-stream: {schema: {$ref: "#/components/schemas/EventStream"}}
    TurnUnderWay:
      description: The request is stored, and the turn goes on without the caller.
      headers: {Location: {$ref: "#/components/headers/Location"}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Turn"}}}
    SessionCreated:
      description: The new session.
      headers: {Location: {$ref: "#/components/headers/Location"}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}
    Invalid:
      description: >-
        Nothing is stored, and `detail` names the field or rule. Among the codes are `malformed_json`, `missing_field`,
        `unknown_field`, `wrong_type`, `too_long`, `too_complex`, `invalid_content`, `invalid_schema`,
        `invalid_session_id`, `invalid_parameter`, `invalid_header`, `invalid_cursor`, `invalid_event_id`,
        `repeated_answer`, `unknown_agent`, `missing_var` and `secret_required`.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Unauthorized:
      description: "`unauthorized`: the key or token is missing, unknown or expired."
      headers: {WWW-Authenticate: {schema: {type: string}}}
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Forbidden:
      description: "`forbidden`: a scope is missing. With no keys set, also `forbidden_host` and `forbidden_origin`."
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    NotFound:
      description: "`session_not_found`, `turn_not_found` or `unknown_agent`."
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Conflict:
      description: >-
        `agent_mismatch`, `vars_mismatch`, `session_busy`, `session_exists`, `session_replaced`, `turn_unfinished`,
        `session_too_large`, `turn_ended`, `not_pending`, `wrong_answer` or `answer_conflict`.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    TooLarge:
      description: "`body_too_large`."
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    KeyReused:
      description: "`idempotency_key_reused`: the key, or the id of an AG-UI message, first came with other content."
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Busy:
      description: "`queue_full`, `agent_busy` or `session_busy`. Send it again later."
      headers: {Retry-After: {$ref: "#/components/headers/RetryAfter"}}
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    TurnFailed:
      description: The turn failed. The problem has the code of its error, and holds the `turn`.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Unavailable:
      description: >-
        `store_unavailable`, `overloaded`, `agent_elsewhere`, `tools_unavailable` or `issuer_unavailable`. Send it again.
      headers: {Retry-After: {$ref: "#/components/headers/RetryAfter"}}
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Other:
      description: Any other problem, such as 408 `body_timeout`, 415 `unsupported_encoding` or 500 `internal_error`.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}

  schemas:
    Problem:
      type: object
      required: [type, title, status, code, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        code: {type: string, description: Stable; match on this.}
        detail: {type: string}
        turn: {$ref: "#/components/schemas/Turn"}

    SessionId: {type: string, pattern: "^[A-Za-z0-9._:@-]{1,128}$", description: Separate for each tenant.}
    Vars:
      type: object
      description: Facts that the caller vouches for, as strings, numbers and booleans. The model cannot see or set them.
      additionalProperties: true
    Credentials:
      type: object
      description: The end user's tokens for tools. Stored encrypted, never returned, and erased when the turn ends.
      additionalProperties: {type: string}
    Block:
      type: object
      description: A content block of the Messages API, with all its fields.
      additionalProperties: true
    Content:
      description: Text, or an array of content blocks.
      oneOf:
        - {type: string}
        - {type: array, items: {$ref: "#/components/schemas/Block"}}
    Message:
      type: object
      required: [role, content]
      properties:
        role: {type: string, enum: [user, assistant]}
        content: {$ref: "#/components/schemas/Content"}
    Usage:
      type: object
      required: [input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens]
      properties:
        input_tokens: {type: integer, format: int64}
        output_tokens: {type: integer, format: int64}
        cache_read_input_tokens: {type: integer, format: int64}
        cache_creation_input_tokens: {type: integer, format: int64}
        cache_creation_1h_input_tokens:
          type: integer
          format: int64
          description: The part of `cache_creation_input_tokens` that is cached for an hour. Left out when it is 0.
    Repair:
      type: string
      description: A change to what the model sees, made so that the API accepts the request.
      enum: [thinking, earlier_citations, media, unanswered, history, shortened, container, citations]

    NewTurn:
      type: object
      additionalProperties: false
      required: [message]
      properties:
        agent: {type: string, description: Required when this turn creates the session.}
        message: {$ref: "#/components/schemas/Content"}
        vars: {$ref: "#/components/schemas/Vars"}
        credentials: {$ref: "#/components/schemas/Credentials"}
        on_busy: {type: string, enum: [queue, reject, interrupt], default: queue}
        output_schema: {description: "A JSON Schema, as an object, that the answer must fit. It must name each property, and not be recursive."}
        upgrade: {type: boolean, default: false, description: Moves the session to the agent's current prompt and tools.}
    Answers:
      type: object
      additionalProperties: false
      required: [answers]
      properties:
        answers: {type: array, minItems: 1, items: {$ref: "#/components/schemas/Answer"}}
        credentials: {$ref: "#/components/schemas/Credentials"}
    Answer:
      type: object
      description: >-
        Either `approve` with an optional `reason`, or `content` with an optional `is_error`. For a call whose outcome
        is unknown, `content` is an approver's report of what really happened.
      additionalProperties: false
      required: [tool_use_id]
      properties:
        tool_use_id: {type: string}
        approve: {type: boolean}
        reason: {type: string, maxLength: 2000}
        content: {description: "Text, an array of content blocks, or any other JSON."}
        is_error: {type: boolean}
    Turn:
      type: object
      required: [id, session, status, text, pending, unknown_calls, repairs, agent_version, model_calls, tool_calls, usage, created_at]
      properties:
        id: {type: string}
        session: {type: string}
        status: {type: string, enum: [queued, running, waiting, completed, incomplete, cancelled, failed]}
        stop_reason:
          type: [string, "null"]
          description: The model's, or `invalid_output`, or a limit such as `limit_model_calls`.
        stop_details: {description: What the API said of a refusal.}
        text: {type: string, description: The final answer only.}
        output: {description: "The answer as JSON, if there is an output schema."}
        pending: {type: array, items: {$ref: "#/components/schemas/PendingCall"}}
        unknown_calls:
          type: array
          description: Its calls that may or may not have taken effect, until an approver reports on them.
          items: {$ref: "#/components/schemas/UnknownCall"}
        repairs:
          type: array
          description: The repairs that changed what the model saw in this turn.
          items: {$ref: "#/components/schemas/Repair"}
        model: {type: [string, "null"]}
        agent_version: {type: string}
        model_calls: {type: integer}
        tool_calls: {type: integer}
        usage: {$ref: "#/components/schemas/Usage"}
        cost: {type: [number, "null"], description: Null unless the agent has prices.}
        error: {oneOf: [{$ref: "#/components/schemas/TurnError"}, {type: "null"}]}
        created_at: {type: string, format: date-time}
    PendingCall:
      type: object
      required: [tool_use_id, name, needs, after_unknown, client]
      properties:
        tool_use_id: {type: string}
        name: {type: string}
        input: {description: "Null for a browser token, unless `client`."}
        needs: {type: string, enum: [result, approval]}
        reason: {type: [string, "null"], description: Why it needs approval.}
        after_unknown: {type: array, items: {type: string}, description: The ids of calls whose effect it might repeat.}
        client: {type: boolean, description: The caller is to run it.}
    UnknownCall:
      type: object
      required: [tool_use_id, name]
      properties:
        tool_use_id: {type: string}
        name: {type: string}
        input: {description: Null for a browser token.}
    CallOutcome:
      type: string
      description: The call succeeded, the tool refused it, it was denied or never sent, or it may have taken effect.
      enum: [ok, error, not_run, unknown]
    TurnError:
      type: object
      required: [code, detail, retryable]
      properties:
        code: {type: string}
        detail: {type: string}
        retryable: {type: boolean, description: Whether a new turn may succeed.}
        request_id: {type: [string, "null"], description: The Messages API's.}
    TurnPage:
      type: object
      required: [turns]
      properties:
        turns: {type: array, items: {$ref: "#/components/schemas/Turn"}}
        next_cursor: {type: [string, "null"]}

    NewSession:
      type: object
      additionalProperties: false
      required: [agent]
      properties:
        id: {$ref: "#/components/schemas/SessionId"}
        agent: {type: string}
        vars: {$ref: "#/components/schemas/Vars"}
        messages: {type: array, description: A history to go on from., items: {$ref: "#/components/schemas/Message"}}
    Fork:
      type: object
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/SessionId"}
        after_turn: {type: string, description: The last turn to copy. By default all that have ended are.}
    Session:
      type: object
      required: [id, agent, agent_version, status, turns, usage, created_at, updated_at]
      properties:
        id: {type: string}
        agent: {type: string}
        agent_version: {type: string}
        vars: {type: [object, "null"], additionalProperties: true, description: Null for a browser token.}
        forked_from: {type: [string, "null"], description: The session that it is a fork of. Null for a browser token.}
        status: {type: string, enum: [idle, queued, running, waiting]}
        turn: {type: [string, "null"], description: The turn that has this status.}
        turns: {type: integer}
        usage: {$ref: "#/components/schemas/Usage"}
        cost: {type: [number, "null"]}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
    SessionPage:
      type: object
      required: [sessions]
      properties:
        sessions: {type: array, items: {$ref: "#/components/schemas/Session"}}
        next_cursor: {type: [string, "null"]}
    NewBrowserToken:
      type: object
      additionalProperties: false
      properties:
        expires_in: {type: integer, minimum: 1, maximum: 86400, default: 900, description: In seconds.}
    BrowserToken:
      type: object
      required: [token, expires_at]
      properties:
        token: {type: string}
        expires_at: {type: string, format: date-time}

    Context:
      type: object
      required: [messages]
      properties:
        system: {$ref: "#/components/schemas/Content"}
        tools: {type: array, items: {type: object, additionalProperties: true}}
        messages: {type: array, items: {$ref: "#/components/schemas/Message"}}
    History:
      type: object
      description: May be a whole Messages API request. A bare array of messages is taken too.
      required: [messages]
      additionalProperties: true
      properties:
        messages: {type: array, items: {}}
    TranscriptCheck:
      type: object
      required: [valid, model_calls, tool_calls, problems, messages]
      properties:
        valid: {type: boolean}
        model_calls: {type: integer}
        tool_calls: {type: integer}
        problems: {type: array, items: {$ref: "#/components/schemas/Violation"}}
        messages: {type: array, items: {$ref: "#/components/schemas/Label"}}
    Violation:
      type: object
      required: [rule, path, detail]
      properties:
        rule: {type: string}
        path: {type: string, description: "Counts from 0, as in `messages[2].content[0]`."}
        detail: {type: string}
    Label:
      type: object
      description: What one message is. Messages and model calls are numbered from 1.
      required: [number, role, kind, pairs, preview]
      properties:
        number: {type: integer}
        role: {type: string}
        kind:
          type: string
          enum: [user_message, tool_request, tool_results, final_answer, paused, narration, system_message, invalid]
        from_call: {type: [integer, "null"], description: The model call that wrote it.}
        into_call: {type: [integer, "null"], description: The first model call that read it.}
        pairs: {type: array, items: {$ref: "#/components/schemas/CallPair"}}
        preview: {type: string}
    CallPair:
      type: object
      description: A tool call and its result, by message number.
      required: [tool_use_id, is_error]
      properties:
        tool_use_id: {type: string}
        name: {type: [string, "null"]}
        call_message: {type: [integer, "null"]}
        result_message: {type: [integer, "null"]}
        is_error: {type: boolean}
        outcome: {$ref: "#/components/schemas/CallOutcome"}
    Transcript:
      type: object
      required: [messages, calls, changes, context]
      properties:
        messages: {type: array, items: {$ref: "#/components/schemas/TranscriptMessage"}}
        calls: {type: array, items: {$ref: "#/components/schemas/ModelCall"}}
        changes: {type: array, items: {$ref: "#/components/schemas/ContextChange"}}
        context: {$ref: "#/components/schemas/ContextSize"}
        next_cursor: {type: [string, "null"]}
    TranscriptMessage:
      allOf:
        - $ref: "#/components/schemas/Label"
        - type: object
          required: [in_context, content]
          properties:
            turn: {type: [string, "null"], description: Null for an imported message.}
            in_context: {type: boolean, description: Whether the model still sees it.}
            content: {type: array, items: {$ref: "#/components/schemas/Block"}}
    ModelCall:
      type: object
      required: [turn, event, after_message, summary, usage]
      properties:
        number: {type: [integer, "null"], description: Null for an attempt that does not count among `model_calls`.}
        turn: {type: string}
        event: {type: string, description: The id of the event with which it ended.}
        after_message: {type: integer}
        summary: {type: boolean, description: It asked for a summary of the context.}
        model: {type: [string, "null"]}
        stop_reason: {type: [string, "null"]}
        discarded: {type: [string, "null"], description: Why its reply was not kept.}
        usage: {$ref: "#/components/schemas/Usage"}
        cost: {type: [number, "null"]}
        context_tokens: {type: [integer, "null"], format: int64}
    ContextChange:
      type: object
      required: [kind, turn, after_message, detail]
      properties:
        kind: {type: string, description: "`compacted`, `repaired`, `upgraded`, `reported`, `refused` or `rejected`."}
        turn: {type: string}
        after_message: {type: integer}
        detail: {type: string}
    ContextSize:
      type: object
      required: [tokens]
      properties:
        tokens: {type: integer, format: int64}
        compact_at: {type: [integer, "null"], format: int64}

    AgentList:
      type: object
      required: [agents]
      properties:
        agents: {type: array, items: {$ref: "#/components/schemas/Agent"}}
    Agent:
      type: object
      required: [name, model, scripted, vars, examples, tools]
      properties:
        name: {type: string}
        description: {type: [string, "null"]}
        model: {type: string}
        scripted: {type: boolean, description: A script answers in place of the model.}
        version: {type: [string, "null"], description: Null until every MCP server has listed its tools.}
        vars: {type: array, items: {type: string}, description: The names that a new session must give.}
        examples: {type: array, items: {type: string}}
        compact_at: {type: [integer, "null"], format: int64}
        output_schema: {type: [object, "null"], additionalProperties: true}
        tools: {type: array, items: {$ref: "#/components/schemas/Tool"}}
    Tool:
      type: object
      required: [name, kind, repeatable, serial, guarded]
      properties:
        name: {type: string}
        description: {type: [string, "null"]}
        input_schema: {type: [object, "null"], additionalProperties: true}
        kind: {type: string, enum: [http, java, client, openapi, mcp, server]}
        repeatable: {type: boolean}
        serial: {type: boolean}
        guarded: {type: boolean}
    RunAgentInput:
      type: object
      description: As AG-UI defines it. Its other fields, such as `tools`, `context` and `state`, are ignored.
      additionalProperties: true
      required: [threadId, runId, messages]
      properties:
        threadId: {$ref: "#/components/schemas/SessionId"}
        runId: {type: string, maxLength: 256}
        messages: {type: array, items: {type: object, additionalProperties: true}}
        resume: {type: array, items: {type: object, additionalProperties: true}}
        forwardedProps: {description: May hold `vars` and `credentials`.}

    EventStream:
      type: string
      description: Server-sent events. The `id`, `event` and JSON `data` of each are those of an `Event`.
    EventPage:
      type: object
      required: [events]
      properties:
        events: {type: array, items: {$ref: "#/components/schemas/Event"}}
        next_cursor: {type: [string, "null"], description: The `after` of the next page.}
    Event:
      oneOf:
        - $ref: "#/components/schemas/TurnAcceptedEvent"
        - $ref: "#/components/schemas/StartedEvent"
        - $ref: "#/components/schemas/DeltaEvent"
        - $ref: "#/components/schemas/ModelDiscardedEvent"
        - $ref: "#/components/schemas/ModelCompletedEvent"
        - $ref: "#/components/schemas/ToolStartedEvent"
        - $ref: "#/components/schemas/ToolAnsweredEvent"
        - $ref: "#/components/schemas/ToolCompletedEvent"
        - $ref: "#/components/schemas/ToolReportedEvent"
        - $ref: "#/components/schemas/ContextCompactedEvent"
        - $ref: "#/components/schemas/ContextRepairedEvent"
        - $ref: "#/components/schemas/TurnStoppedEvent"
      discriminator:
        propertyName: event
        mapping:
          turn.accepted: "#/components/schemas/TurnAcceptedEvent"
          turn.started: "#/components/schemas/StartedEvent"
          model.started: "#/components/schemas/StartedEvent"
          text.delta: "#/components/schemas/DeltaEvent"
          thinking.delta: "#/components/schemas/DeltaEvent"
          model.discarded: "#/components/schemas/ModelDiscardedEvent"
          model.completed: "#/components/schemas/ModelCompletedEvent"
          tool.started: "#/components/schemas/ToolStartedEvent"
          tool.answered: "#/components/schemas/ToolAnsweredEvent"
          tool.completed: "#/components/schemas/ToolCompletedEvent"
          tool.reported: "#/components/schemas/ToolReportedEvent"
          context.compacted: "#/components/schemas/ContextCompactedEvent"
          context.repaired: "#/components/schemas/ContextRepairedEvent"
          turn.waiting: "#/components/schemas/TurnStoppedEvent"
          turn.completed: "#/components/schemas/TurnStoppedEvent"
          turn.incomplete: "#/components/schemas/TurnStoppedEvent"
          turn.cancelled: "#/components/schemas/TurnStoppedEvent"
          turn.failed: "#/components/schemas/TurnStoppedEvent"
    Moment:
      type: object
      required: [turn, at]
      properties:
        turn: {type: string}
        at: {type: integer, format: int64, description: In milliseconds since the epoch.}
    TurnAcceptedEvent:
      type: object
      description: The turn is stored.
      required: [id, event, data]
      properties:
        id: {type: string}
        event: {type: string, enum: [turn.accepted]}
        data:
          allOf:
            - $ref: "#/components/schemas/Moment"
            - type: object
              required: [message]
              properties:
                message: {type: array, items: {$ref: "#/components/schemas/Block"}}
    StartedEvent:
      type: object
      description: The turn, or a model call, has begun.
      required: [id, event, data]
      properties:
        id: {type: string}
        event: {type: string, enum: [turn.started, model.started]}
        data: {$ref: "#/components/schemas/Moment"}
    DeltaEvent:
      type: object
      description: Joined, the deltas are exactly what the model wrote.
      required: [id, event, data]
      properties:
        id: {type: string}
        event: {type: string, enum: [text.delta, thinking.delta]}
        data:
          type: object
          required: [turn, text]
          properties: {turn: {type: string}, text: {type: string}}
    ModelDiscardedEvent:
      type: object
      description: Forget the deltas since `model.started`.
      required: [id, event, data]
      properties:
        id: {type: string}
        event: {type: string, enum: [model.discarded]}
        data:
          allOf:
            - $ref: "#/components/schemas/Moment"
            - type: object
              required: [reason]
              properties:
                reason: {type: string}
    ModelCompletedEvent:
      type: object
      description: A whole reply. A browser token sees only its text.
      required: [id, event, data]
      properties:
        id: {type: string}
        event: {type: string, enum: [model.completed]}
        data:
          allOf:
            - $ref: "#/components/schemas/Moment"
            - type: object
              required: [content, usage]
              properties:
                content: {type: array, items: {$ref: "#/components/schemas/Block"}}
                stop_reason: {type: [string, "null"]}
                usage: {$ref: "#/components/schemas/Usage"}
    ToolStartedEvent:
      type: object
      description: A call is being sent.
      required: [id, event, data]
      properties:
        id: {type: string}
        event: {type: string, enum: [tool.started]}
        data:
          allOf:
            - $ref: "#/components/schemas/Moment"
            - type: object
              required: [tool_use_id, name]
              properties:
                tool_use_id: {type: string}
                name: {type: string}
                input: {description: Null for a browser token.}
    ToolAnsweredEvent:
      type: object
      description: A caller has approved or denied a call, or given its result.
      required: [id, event, data]
      properties:
        id: {type: string}
        event: {type: string, enum: [tool.answered]}
        data:
          allOf:
            - $ref: "#/components/schemas/Moment"
            - type: object
              required: [tool_use_id]
              properties:
                tool_use_id: {type: string}
                by: {type: [string, "null"]}
                approve: {type: [boolean, "null"], description: Null for a result.}
                reason: {type: [string, "null"]}
    ToolCompletedEvent:
      type: object
      description: A call has its one result.
      required: [id, event, data]
      properties:
        id: {type: string}
        event: {type: string, enum: [tool.completed]}
        data:
          allOf:
            - $ref: "#/components/schemas/Moment"
            - type: object
              required: [tool_use_id, name, is_error, outcome, client]
              properties:
                tool_use_id: {type: string}
                name: {type: string}
                content: {description: "Text or content blocks. Null for a browser token, unless `client`."}
                is_error: {type: boolean}
                outcome: {$ref: "#/components/schemas/CallOutcome"}
                client: {type: boolean, description: The caller ran the tool.}
    ToolReportedEvent:
      type: object
      description: An approver has said what became of a call whose outcome was unknown.
      required: [id, event, data]
      properties:
        id: {type: string}
        event: {type: string, enum: [tool.reported]}
        data:
          allOf:
            - $ref: "#/components/schemas/Moment"
            - type: object
              required: [tool_use_id, name, outcome]
              properties:
                tool_use_id: {type: string}
                name: {type: string}
                by: {type: [string, "null"]}
                content: {type: [string, "null"], description: Null for a browser token.}
                outcome: {$ref: "#/components/schemas/CallOutcome"}
    ContextCompactedEvent:
      type: object
      description: A summary has taken the place of older messages.
      required: [id, event, data]
      properties:
        id: {type: string}
        event: {type: string, enum: [context.compacted]}
        data:
          allOf:
            - $ref: "#/components/schemas/Moment"
            - type: object
              required: [usage]
              properties:
                summary: {type: [string, "null"]}
                usage: {$ref: "#/components/schemas/Usage"}
    ContextRepairedEvent:
      type: object
      description: A repair has changed what the model sees.
      required: [id, event, data]
      properties:
        id: {type: string}
        event: {type: string, enum: [context.repaired]}
        data:
          allOf:
            - $ref: "#/components/schemas/Moment"
            - type: object
              required: [repair]
              properties:
                repair: {$ref: "#/components/schemas/Repair"}
                paths:
                  type: [array, "null"]
                  description: The blocks that were replaced, such as `messages.2.content.0`, if it took only some.
                  items: {type: string}
    TurnStoppedEvent:
      type: object
      description: The turn waits or has ended.
      required: [id, event, data]
      properties:
        id: {type: string}
        event: {type: string, enum: [turn.waiting, turn.completed, turn.incomplete, turn.cancelled, turn.failed]}
        data:
          allOf: [{$ref: "#/components/schemas/Moment"}, {$ref: "#/components/schemas/Turn"}]
