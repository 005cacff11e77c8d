openapi: 3.0.3
info: {title: Styles, version: "1"}
paths:
  /simple/{list}/{object}/{exploded}:
    get:
      operationId: path/simple
      parameters:
        - {name: list, in: path, required: true, schema: &list {type: array, items: {type: string}}}
        - name: object
          in: path
          required: true
          schema: &point {type: object, properties: {x: {type: integer}, y: {type: integer}}, required: [x, y]}
        - {name: exploded, in: path, required: true, explode: true, schema: *point}
      responses: &ok {200: {description: done}}
  /label/{list}/{exploded}:
    get:
      operationId: label
      parameters:
        - {name: list, in: path, required: true, style: label, schema: *list}
        - {name: exploded, in: path, required: true, style: label, explode: true, schema: *point}
      responses: *ok
  /matrix/{one}/{list}/{exploded}:
    get:
      operationId: matrix
      parameters:
        - {name: one, in: path, required: true, style: matrix, schema: {type: integer}}
        - {name: list, in: path, required: true, style: matrix, explode: true, schema: *list}
        - {name: exploded, in: path, required: true, style: matrix, explode: true, schema: *point}
      responses: *ok
  /query:
    get:
      operationId: query
      parameters:
        - {name: many, in: query, schema: *list}
        - {name: commas, in: query, explode: false, schema: *list}
        - {name: pipes, in: query, style: pipeDelimited, explode: false, schema: *list}
        - {name: spaces, in: query, style: spaceDelimited, explode: false, schema: {type: array, items: {type: integer}}}
        - {name: spread, in: query, schema: *point}
        - {name: deep, in: query, style: deepObject, explode: true, schema: *point}
        - {name: json, in: query, content: {application/json: {schema: *point}}}
        - {name: X-Ids, in: header, schema: {type: array, items: {type: integer}}}
        - {name: basket, in: cookie, schema: {type: string}}
      responses: *ok
  /things/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    put:
      operationId: clash
      parameters: [{name: id, in: query, schema: {type: integer}}]
      requestBody: {required: true, content: {application/json: {schema: {properties: {id: {type: integer}}}}}}
      responses: *ok
    post:
      operationId: tree
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Tree"}}}}
      responses: {201: {description: made, content: {application/json: {schema: {$ref: "#/components/schemas/Tree"}}}}}
    delete:
      responses: *ok
  /things/{id}/keys:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    delete: {responses: *ok}
  /things/all:
    delete: {responses: *ok}
  /form:
    post:
      operationId: form
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              properties: {name: {type: string}, points: {type: array, items: *point}, meta: {type: object}}
            encoding: {points: {style: deepObject, explode: true}, meta: {style: deepObject, explode: true}}
      responses: *ok
  /upload:
    post:
      operationId: upload
      requestBody:
        content:
          multipart/form-data:
            schema: {type: object, properties: {file: {type: string, format: binary}, at: *point, tags: *list}}
      responses: *ok
    put:
      operationId: raw
      requestBody: {content: {application/octet-stream: {schema: {type: string, format: binary}}}}
      responses: *ok
components:
  schemas:
    Tree:
      allOf:
        - {type: object, required: [serial], properties: {serial: {type: integer, readOnly: true}}}
        - type: object
          required: [name]
          properties:
            name: {type: string}
            size: {type: integer, nullable: true}
            children: {type: array, items: {$ref: "#/components/schemas/Tree"}}
