openapi: 3.1.0
info:
  title: Shop
  version: "1"
servers:
  - url: /
paths:
  /orders:
    get:
      operationId: listOrders
      summary: List the orders.
      parameters:
        - name: status
          in: query
          schema: {type: string, enum: [open, shipped]}
      responses:
        "200":
          description: The orders.
          content:
            application/json:
              schema:
                type: array
                items: {$ref: "#/components/schemas/Order"}
  /orders/{id}/ship:
    post:
      operationId: shipOrder
      summary: Ship an order.
      parameters:
        - name: id
          in: path
          required: true
          schema: {type: integer}
      responses:
        "200":
          description: The order.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Order"}
        "404":
          description: There is no such order.
components:
  schemas:
    Order:
      type: object
      required: [id, item, status]
      properties:
        id: {type: integer}
        item: {type: string}
        status: {type: string, enum: [open, shipped]}
