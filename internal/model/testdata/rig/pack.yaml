# A pack with each annotation that the plant lacks, for the engine's tests.
format: 1
name: rig
kinds:
  rule:
    file: rig.yaml
    schema:
      x-weakens: removed
      properties:
        version: {type: integer}
  type:
    file: rig.yaml
    schema:
      properties:
        literals: {type: array, x-key: name, items: {properties: {name: {type: string}}}}
  table:
    file: rig.yaml
    schema:
      properties:
        rows:
          type: array
          x-key: type
          items:
            properties:
              type: {type: string, x-ref: type}
              storedAs: {type: string, x-ref: type, x-affects: type}
  unit:
    file: rig.yaml
    schema:
      properties:
        level: {enum: [none, low, high], default: none, x-weakens: lower}
        limits: {properties: {load: {type: number, x-weakens: higher}}}
        meets:
          type: array
          x-key: .
          x-weakens: removed
          items:
            type: string
            x-ref: {to: rule, pattern: "^([^@]+)@"}
            x-rules:
              - id: stale
                check: self.endsWith("@" + string(model.follow("version")))
                message: "{.} is behind version {version}"
                severity: warning
        tables: {type: array, items: {type: string, x-ref: {to: table, spreads: false}}}
        ports:
          type: array
          x-key: name
          items:
            properties:
              name: {type: string}
              type: {type: string, x-ref: type}
              waiver: {type: string, x-weakens: added}
              start: {type: [string, number], x-ref: {resolver: literal}}
              kept: {$ref: "#/$defs/kept"}
        steps:
          type: array
          x-key: name
          items:
            properties:
              name: {type: string}
              after: {type: array, items: {type: string, x-ref: {in: /steps/*, acyclic: true}}}
        events: {type: array, items: {properties: {period: {type: number}, kept: {$ref: "#/$defs/kept"}}}}
        parts: {type: array, x-key: name, items: {properties: {name: {type: string}, is: {type: string, x-ref: unit}}}}
        wires:
          type: array
          x-key: [from, to]
          items: {properties: {from: {$ref: "#/$defs/end", x-affects: to}, to: {$ref: "#/$defs/end"}}}
        kept: {$ref: "#/$defs/kept"}
$defs:
  end: {type: string, x-ref: {in: [/parts/*/is/ports/*, /ports/*]}}
  kept: {type: string, x-opaque: true, x-ref: {address: true, pattern: '\{\{(.*?)\}\}'}}
