format: 1
name: autosar
description: AUTOSAR Classic application layer. Times are seconds.
layers:
  design: ""
  data: ""
  software: ""
  deployment: ""
  imported: ""

# The contract holds shapes and references. What a shape cannot say is in rules/.
kinds:
  requirement:
    layer: design
    description: Versioned need, with its ASIL. Others link to it with satisfies, as NAME@VERSION.
    file: requirements.yaml
    example: {text: Warn within 200 ms of overheating., version: 1, asil: B}
    schema:
      x-weakens: removed
      required: [text, version]
      properties:
        text: {type: string, minLength: 1}
        version: {type: integer, minimum: 1, default: 1, x-weakens: lower, description: raise it with each change of meaning}
        asil: {$ref: "#/$defs/asil", description: a component that satisfies it needs at least this asil}
        derivedFrom:
          description: each NAME@VERSION
          type: array
          x-key: .
          x-flow: true
          x-weakens: removed
          items:
            type: string
            x-ref: {to: requirement, pattern: '^([^@]+)', acyclic: true}
            allOf:
              - $ref: "#/$defs/versioned"
              - x-rules:
                  - id: asil-requirement
                    check: >-
                      element.?decomposed.orValue(false) ||
                      "QM A B C D".indexOf(element.?asil.orValue("QM")) >= "QM A B C D".indexOf(model.follow("asil"))
                    message: "{.} is ASIL {asil}, and this requirement is lower"
                    hint: "raise its asil, or set decomposed: true"
        decomposed: {type: boolean, default: false, x-weakens: higher, description: allows a lower asil than derivedFrom has}
        description: {type: string}

  sequence:
    layer: design
    description: Scenario in a composition.
    file: sequences/{name}.yaml
    example: {composition: Top, steps: [{from: a.Out, to: b.In, send: value}, {from: b.Log, to: c.Log, call: Report}]}
    schema:
      x-weakens: removed
      required: [composition, steps]
      properties:
        description: {type: string}
        composition: {type: string, x-ref: composition}
        satisfies: {$ref: "#/$defs/satisfies"}
        steps:
          description: each has one of send, call and reply, and follows a connector
          type: array
          minItems: 1
          items:
            type: object
            x-flow: true
            required: [from, to]
            properties:
              from: {$ref: "#/$defs/participant"}
              to: {$ref: "#/$defs/participant"}
              send:
                type: string
                x-ref: {in: [from/provides/elements/*, from/requires/elements/*, from/provides/group/modes/*, from/requires/group/modes/*]}
              call: {$ref: "#/$defs/called"}
              reply: {$ref: "#/$defs/called"}
              description: {type: string}
            x-rules:
              - id: shape
                check: "[has(self.send), has(self.call), has(self.reply)].filter(given, given).size() == 1"
                message: a step has exactly one of send, call and reply
                hint: name the element or mode that is sent, or the operation
              - id: sequence-connector
                check: >-
                  model.follow("/composition").?connectors.orValue([]).exists(k, has(self.call)
                    ? k.from == self.to && k.to == self.from
                    : k.from == self.from && k.to == self.to)
                message: no connector carries this from {from} to {to}
                hint: a send or reply runs from the provider and a call from the client; correct the step, or connect the ports
              - id: sequence-reply
                check: >-
                  !has(self.reply) ||
                  element.steps.exists(s, s.?call.orValue("") == self.reply && s.from == self.to && s.to == self.from)
                message: no step calls {reply} from {to}
                hint: add that call, or remove the reply
              - id: sequence-runnable
                severity: warning
                check: >-
                  has(self.reply) || model.follow("from/name/../../runnables").exists(r,
                    (r.?calls.orValue([]) + r.?callsAsync.orValue([]) + r.?writes.orValue([]) + r.?sends.orValue([])).exists(
                      used, self.from.split(".")[1] + "." + self.?call.orValue(self.?send.orValue("")) == used) ||
                    self.from.split(".")[1] in r.?switches.orValue([]))
                message: no runnable does this through {from}
                hint: add it to a runnable's calls, writes, sends or switches

  baseType:
    layer: data
    description: Machine representation.
    file: data/base-types.yaml
    example: {bits: 8, encoding: NONE, native: unsigned char}
    schema:
      properties:
        description: {type: string}
        bits: {type: integer, minimum: 1}
        encoding: {type: string, description: "NONE (unsigned), 2C, IEEE754, BOOLEAN, …"}
        native: {type: string, description: C declaration}
        alignment: {type: integer, minimum: 0, x-unit: bits}
        byteOrder: {enum: [big, little, opaque]}
      allOf: [{$ref: "#/$defs/arxml"}]

  unit:
    layer: data
    description: Physical unit.
    file: data/units.yaml
    example: {symbol: km/h, factor: 3.6}
    schema:
      properties:
        description: {type: string}
        symbol: {type: string}
        factor: {type: number, description: value = SI value * factor + offset}
        offset: {type: number}
      allOf: [{$ref: "#/$defs/arxml"}]

  compuMethod:
    layer: data
    description: Scaling or enumeration.
    file: data/compu-methods.yaml
    example: {table: [{name: Closed, value: 0}, {name: Open, value: 1}]}
    schema:
      properties:
        description: {type: string}
        unit: {type: string, x-ref: unit}
        factor: {type: number, description: physical = (raw * factor + offset) / divisor}
        offset: {type: number}
        divisor: {type: number}
        rawMin: {type: number, description: where the scaling starts}
        rawMax: {type: number}
        table:
          type: array
          x-key: name
          items:
            type: object
            x-flow: true
            required: [name, value]
            properties:
              name: {type: string}
              value: {type: number}
              max: {type: number, description: ends a range}
              mask: {type: integer, minimum: 0, description: of a bitfield}
              text: {type: string, description: if not the name}
              label: {type: string}
              symbol: {type: string}
              kept: {$ref: "#/$defs/kept"}
      allOf: [{$ref: "#/$defs/arxml"}, {$ref: "#/$defs/verbatim"}]

  constraint:
    layer: data
    description: Limits.
    file: data/constraints.yaml
    example: {min: 0, max: 300}
    schema:
      properties:
        description: {type: string}
        min: {type: number, description: physical}
        max: {type: number}
        unit: {type: string, x-ref: unit}
        rawMin: {type: number, description: as stored}
        rawMax: {type: number}
        open: {type: array, x-key: ., x-flow: true, description: limits that are excluded, items: {enum: [min, max, rawMin, rawMax]}}
      allOf: [{$ref: "#/$defs/arxml"}]

  implementationType:
    layer: data
    description: C type.
    file: data/implementation-types.yaml
    example: {array: {type: uint8, length: 8}}
    schema:
      description: one of base, type, array, fields and pointer
      properties:
        description: {type: string}
      allOf:
        - $ref: "#/$defs/shape"
        - properties:
            invalid: {$ref: "#/$defs/value"}
            emitter: {type: string}
        - $ref: "#/$defs/arxml"
        - $ref: "#/$defs/verbatim"

  applicationType:
    layer: data
    description: Physical type; needs a mappingSet entry.
    file: data/application-types.yaml
    example: {compuMethod: SpeedScale, constraint: SpeedRange}
    schema:
      description: a primitive, unless it has array or fields
      properties:
        description: {type: string}
        category: {type: string, pattern: "^[A-Z][A-Z0-9_]*$", description: "VALUE (default), BOOLEAN, …"}
        compuMethod: {type: string, x-ref: compuMethod}
        constraint: {type: string, x-ref: constraint}
        unit: {type: string, x-ref: unit}
        array:
          type: object
          x-flow: true
          required: [type, length]
          properties:
            name: {type: string}
            type: {type: string, x-ref: {to: applicationType, acyclic: true}}
            length: {type: integer, minimum: 1}
            variable: {type: boolean, description: length is a maximum}
            description: {type: string}
            uuid: {$ref: "#/$defs/uuid"}
            kept: {$ref: "#/$defs/kept"}
        fields:
          type: array
          x-key: name
          items:
            type: object
            x-flow: true
            required: [name, type]
            properties:
              name: {type: string}
              type: {type: string, x-ref: {to: applicationType, acyclic: true}}
              description: {type: string}
              uuid: {$ref: "#/$defs/uuid"}
              kept: {$ref: "#/$defs/kept"}
        invalid: {$ref: "#/$defs/value"}
        calibration: {$ref: "#/$defs/calibration"}
      allOf: [{$ref: "#/$defs/arxml"}, {$ref: "#/$defs/verbatim"}]

  mappingSet:
    layer: data
    description: Implementation types of application types.
    file: data/mapping-sets.yaml
    example: {types: [{application: Speed, implementation: uint16}]}
    schema:
      properties:
        description: {type: string}
        types:
          type: array
          x-key: application
          items:
            type: object
            x-flow: true
            required: [application, implementation]
            properties:
              application: {type: string, x-ref: applicationType}
              implementation: {type: string, x-ref: implementationType, x-affects: application}
              kept: {$ref: "#/$defs/kept"}
        modes:
          type: array
          x-key: group
          items:
            type: object
            x-flow: true
            required: [group, implementation]
            properties:
              group: {type: string, x-ref: modeGroup}
              implementation: {type: string, x-ref: implementationType, x-affects: group}
              kept: {$ref: "#/$defs/kept"}
      allOf: [{$ref: "#/$defs/arxml"}]

  constant:
    layer: data
    description: Named value.
    file: data/constants.yaml
    example: {value: 255}
    schema:
      if: {not: {required: [verbatim]}}
      then: {required: [value]}
      properties:
        description: {type: string}
        value: {$ref: "#/$defs/value"}
      allOf: [{$ref: "#/$defs/arxml"}, {$ref: "#/$defs/verbatim"}]

  modeGroup:
    layer: software
    description: Set of modes.
    file: modes.yaml
    example: {initial: Sleep, modes: [{name: Sleep}, {name: Run}]}
    schema:
      properties:
        description: {type: string}
        initial: {type: string, x-ref: {in: /modes/*}}
        modes:
          type: array
          x-key: name
          items:
            type: object
            x-flow: true
            required: [name]
            properties:
              name: {type: string}
              value: {type: integer, minimum: 0}
              description: {type: string}
              uuid: {$ref: "#/$defs/uuid"}
              kept: {$ref: "#/$defs/kept"}
        transition: {type: integer, minimum: 0, description: the value between two modes}
      allOf: [{$ref: "#/$defs/arxml"}]

  interface:
    layer: software
    description: What a port carries.
    file: interfaces/{name}.yaml
    summary: [type, description, elements/*/name, operations/*/name, group]
    example: {type: clientServer, operations: [{name: Get, arguments: [{name: level, type: uint8, direction: out}]}]}
    schema:
      required: [type]
      properties:
        description: {type: string}
        type: {enum: [senderReceiver, clientServer, modeSwitch, parameter, nvData, trigger]}
        service: {type: boolean}
        elements:
          description: all but clientServer and modeSwitch
          type: array
          x-key: name
          items:
            type: object
            x-flow: true
            required: [name]
            properties:
              name: {type: string}
              type: {$ref: "#/$defs/dataType"}
              queued: {type: boolean}
              init: {$ref: "#/$defs/value"}
              calibration: {$ref: "#/$defs/calibration"}
              description: {type: string}
              uuid: {$ref: "#/$defs/uuid"}
              kept: {$ref: "#/$defs/kept"}
        operations:
          description: clientServer
          type: array
          x-key: name
          items:
            type: object
            required: [name]
            properties:
              name: {type: string}
              description: {type: string}
              arguments:
                type: array
                x-key: name
                items:
                  type: object
                  x-flow: true
                  required: [name]
                  properties:
                    name: {type: string}
                    type: {$ref: "#/$defs/dataType"}
                    direction: {enum: [in, out, inout], default: in}
                    calibration: {$ref: "#/$defs/calibration"}
                    description: {type: string}
                    uuid: {$ref: "#/$defs/uuid"}
                    kept: {$ref: "#/$defs/kept"}
              errors: {type: array, x-flow: true, items: {type: string, x-ref: {in: /errors/*}}}
              uuid: {$ref: "#/$defs/uuid"}
              kept: {$ref: "#/$defs/kept"}
        errors:
          type: array
          x-key: name
          items:
            type: object
            x-flow: true
            required: [name, code]
            properties:
              name: {type: string}
              code: {type: integer}
              description: {type: string}
              uuid: {$ref: "#/$defs/uuid"}
              kept: {$ref: "#/$defs/kept"}
        group: {type: string, x-ref: modeGroup, description: modeSwitch}
        prototype: {type: string, default: mode, description: the group's name here}
        satisfies: {$ref: "#/$defs/satisfies"}
      allOf: [{$ref: "#/$defs/arxml"}]

  component:
    layer: software
    description: >-
      Atomic software component. Each provided operation needs an event, and its ports' applicationTypes need
      mappingSets. An asil needs measures on lower-rated inputs, and a task and partition of that level.
    file: components/{name}.yaml
    example:
      asil: B
      satisfies: [Req@1]
      ports: [{name: In, requires: ISpeed, measures: Checked, comSpecs: [{name: value, init: 0}]}]
      mappingSets: [Types]
      runnables: [{name: Step, events: [{period: 0.01}], reads: [In.value]}]
    schema:
      properties:
        description: {type: string}
        type: {enum: [application, sensorActuator, service, ecuAbstraction, complexDriver, parameter, nvBlock, serviceProxy], default: application}
        asil: {$ref: "#/$defs/asil"}
        satisfies: {$ref: "#/$defs/allocated"}
        ports: {$ref: "#/$defs/ports"}
        mappingSets: {$ref: "#/$defs/mappingSets"}
        runnables:
          description: reads and writes are implicit
          type: array
          x-key: name
          items:
            type: object
            required: [name]
            properties:
              name: {type: string}
              description: {type: string}
              events:
                description: one cause each
                type: array
                items:
                  type: object
                  x-flow: true
                  properties:
                    period: {type: number, x-unit: seconds}
                    init: {type: boolean}
                    background: {type: boolean}
                    data: {$ref: "#/$defs/port.element"}
                    dataError: {$ref: "#/$defs/port.element"}
                    operation: {$ref: "#/$defs/port.operation"}
                    returns: {$ref: "#/$defs/port.operation"}
                    exit: {$ref: "#/$defs/port.mode"}
                    entry: {$ref: "#/$defs/port.mode"}
                    disabledIn: {type: array, items: {$ref: "#/$defs/port.mode"}}
                    name: {type: string}
                    description: {type: string}
                    uuid: {$ref: "#/$defs/uuid"}
                    kept: {$ref: "#/$defs/kept"}
              reads: {type: array, x-flow: true, description: implicit, items: {$ref: "#/$defs/data"}}
              writes: {type: array, x-flow: true, items: {$ref: "#/$defs/data"}}
              receives: {type: array, x-flow: true, description: explicit, items: {$ref: "#/$defs/port.element"}}
              receivesByValue: {type: array, x-flow: true, items: {$ref: "#/$defs/port.element"}}
              sends: {type: array, x-flow: true, items: {$ref: "#/$defs/port.element"}}
              calls: {type: array, x-flow: true, items: {$ref: "#/$defs/port.operation"}}
              callsAsync: {type: array, x-flow: true, items: {$ref: "#/$defs/port.operation"}}
              results: {type: array, x-flow: true, items: {$ref: "#/$defs/port.operation"}}
              parameters: {type: array, x-flow: true, items: {$ref: "#/$defs/data"}}
              modes: {type: array, x-flow: true, items: {type: string, x-ref: {in: /ports/*}}}
              switches: {type: array, x-flow: true, items: {type: string, x-ref: {in: /ports/*}}}
              locks: {type: array, x-flow: true, items: {type: string, x-ref: {in: /exclusiveAreas/*}}}
              runsIn: {type: array, x-flow: true, items: {type: string, x-ref: {in: /exclusiveAreas/*}}}
              wcet: {type: number, minimum: 0, x-weakens: lower}
              minInterval: {type: number, minimum: 0, default: 0, x-weakens: higher}
              satisfies: {$ref: "#/$defs/allocated"}
              symbol: {type: string}
              concurrent: {type: boolean}
              points:
                description: names of accesses, timeouts of calls
                type: array
                x-key: [access, to]
                items:
                  type: object
                  x-flow: true
                  required: [access, to]
                  properties:
                    access: {type: string}
                    to: {$ref: "#/$defs/accessed"}
                    name: {type: string}
                    timeout: {type: number, minimum: 0}
                    uuid: {$ref: "#/$defs/uuid"}
                    kept: {$ref: "#/$defs/kept"}
              uuid: {$ref: "#/$defs/uuid"}
              kept: {$ref: "#/$defs/kept"}
        variables: {$ref: "#/$defs/locals"}
        parameters: {$ref: "#/$defs/locals"}
        exclusiveAreas:
          type: array
          x-key: name
          items:
            type: object
            x-flow: true
            required: [name]
            properties:
              name: {type: string}
              description: {type: string}
              uuid: {$ref: "#/$defs/uuid"}
              kept: {$ref: "#/$defs/kept"}
        memory:
          type: object
          x-flow: true
          x-unit: bytes
          properties:
            ram: {type: integer, minimum: 0, x-weakens: lower}
            rom: {type: integer, minimum: 0, x-weakens: lower}
            nvm: {type: integer, minimum: 0, x-weakens: lower}
        symbol: {type: string}
        multiple: {type: boolean, description: several instances on one ECU}
        behavior: {type: string}
        implementation:
          type: object
          x-flow: true
          properties:
            name: {type: string}
            package: {type: string}
            language: {enum: [C, CPP, JAVA]}
            version: {type: string}
            vendor: {type: integer, minimum: 0}
            uuid: {$ref: "#/$defs/uuid"}
            source: {$ref: "#/$defs/source"}
            kept: {$ref: "#/$defs/kept"}
      allOf: [{$ref: "#/$defs/arxml"}]
      x-rules:
        - id: asil-requirement
          severity: warning
          check: >-
            self.?asil.orValue("QM") == "QM" || self.?satisfies.orValue([]) != [] ||
            self.?runnables.orValue([]).exists(r, r.?satisfies.orValue([]) != [])
          message: it is ASIL {asil}, and satisfies no requirement
          hint: add a requirement to satisfies

  composition:
    layer: software
    description: Instances and connectors.
    file: compositions/{name}.yaml
    example: {instances: [{name: a, type: Sensor}, {name: b, type: Lamp}], connectors: [{from: a.Out, to: b.In}]}
    schema:
      properties:
        description: {type: string}
        ports: {$ref: "#/$defs/ports"}
        instances:
          description: each also needs an ECU in the system's mappings, unless the instance around it has one
          type: array
          x-key: name
          items:
            type: object
            x-flow: true
            required: [name, type]
            properties:
              name: {type: string}
              type: {type: string, x-ref: {to: [component, composition], acyclic: true}}
              description: {type: string}
              uuid: {$ref: "#/$defs/uuid"}
              kept: {$ref: "#/$defs/kept"}
        connectors:
          description: from provider (or server) to requirer; a bare port is the composition's own
          type: array
          x-key: [from, to]
          items:
            type: object
            x-flow: true
            required: [from, to]
            properties:
              from: {$ref: "#/$defs/end", x-affects: to}
              to: {$ref: "#/$defs/end"}
              name: {type: string}
              description: {type: string}
              uuid: {$ref: "#/$defs/uuid"}
              kept: {$ref: "#/$defs/kept"}
        mappingSets: {$ref: "#/$defs/mappingSets"}
        satisfies: {$ref: "#/$defs/satisfies"}
      allOf: [{$ref: "#/$defs/arxml"}]

  ecu:
    layer: deployment
    description: Cores, memories, partitions, tasks. Instances of different asil must not share a task or partition.
    file: ecus/{name}.yaml
    summary: [description, tasks/*/name]
    example: {cores: [{name: Main, budget: 0.7}], memories: [{name: Ram, type: ram, size: 65536}], partitions: [{name: Safe, asil: B}], tasks: [{name: Fast, core: Main, partition: Safe, period: 0.01, priority: 5}]}
    schema:
      properties:
        description: {type: string}
        cores:
          type: array
          x-key: name
          items:
            type: object
            x-flow: true
            required: [name]
            properties:
              name: {type: string}
              budget: {$ref: "#/$defs/share"}
              description: {type: string}
        memories:
          type: array
          x-key: name
          items:
            type: object
            x-flow: true
            required: [name, type]
            properties:
              name: {type: string}
              type: {enum: [ram, rom, nvm]}
              size: {type: integer, minimum: 0, x-unit: bytes, x-weakens: higher}
              budget: {$ref: "#/$defs/share"}
              description: {type: string}
        partitions:
          description: protected memory; an instance is in that of its tasks
          type: array
          x-key: name
          items:
            type: object
            x-flow: true
            x-weakens: removed
            required: [name]
            properties:
              name: {type: string}
              asil: {$ref: "#/$defs/asil"}
              core: {type: string, x-ref: {in: /cores/*}, description: if it is bound to one}
              coexistence: {$ref: "#/$defs/coexistence"}
              description: {type: string}
        tasks:
          type: array
          x-key: name
          items:
            type: object
            x-flow: true
            required: [name, core]
            properties:
              name: {type: string}
              core: {type: string, x-ref: {in: /cores/*}}
              period: {type: number, x-unit: seconds}
              priority: {type: integer, description: higher runs first; give a shorter period a higher one}
              partition: {type: string, x-ref: {in: /partitions/*}, x-weakens: removed}
              budget: {type: number, exclusiveMinimum: 0, x-unit: seconds, x-weakens: higher, description: for one run}
              coexistence: {$ref: "#/$defs/coexistence"}
              satisfies: {$ref: "#/$defs/satisfies"}
              description: {type: string}
            x-rules:
              - id: one-partition
                check: "!has(self.partition) || element.?partitions.orValue([]).all(p, p.name != self.partition || p.?core.orValue(self.core) == self.core)"
                message: the partition {partition} is bound to another core than {core}
                hint: choose its core, or another partition
              - id: priority
                severity: warning
                check: >-
                  !has(self.period) || !has(self.priority) || element.tasks.all(t,
                    t.core != self.core || t.?period.orValue(0) <= self.period || t.?priority.orValue(self.priority - 1) <= self.priority)
                message: a task of a longer period on {core} has a higher priority than {priority}
                hint: give the shorter period the higher priority
        satisfies: {$ref: "#/$defs/satisfies"}
      allOf: [{$ref: "#/$defs/arxml"}]

  system:
    layer: deployment
    description: Maps instances to ECUs and tasks.
    file: systems/{name}.yaml
    example: {root: Vehicle, mappings: [{instance: front.lamp, ecu: Body, tasks: {Step: Fast}}]}
    schema:
      properties:
        description: {type: string}
        root: {type: string, x-ref: composition}
        mappings:
          type: array
          x-key: instance
          items:
            type: object
            x-flow: true
            required: [instance, ecu]
            properties:
              instance: {type: string, description: with all inside it, x-ref: {in: /root/instances/*, repeat: type/instances/*}}
              ecu: {type: string, x-ref: ecu}
              tasks:
                description: runnable to task
                type: object
                propertyNames: {x-ref: {in: instance/type/runnables/*}}
                additionalProperties: {type: string, x-ref: {in: ecu/tasks/*}}
              partition: {type: string, x-ref: {in: ecu/partitions/*}, x-weakens: removed, description: for an instance with no task}
              name: {type: string}
              kept: {$ref: "#/$defs/kept"}
        ecus: {type: array, x-flow: true, description: further ECUs, items: {type: string, x-ref: ecu}}
        category: {type: string, pattern: "^[A-Z][A-Z0-9_]*$", default: SYSTEM_DESCRIPTION}
        version: {type: string}
        rootName: {type: string}
        mappingName: {type: string}
        satisfies: {$ref: "#/$defs/satisfies"}
      allOf: [{$ref: "#/$defs/arxml"}]

  other:
    layer: imported
    description: ARXML that is only kept.
    file: imported/other.yaml
    summary: [tag, package]
    schema:
      x-opaque: true
      required: [tag, verbatim]
      properties:
        tag: {type: string, x-immutable: true}
        package: {type: string}
        shortName: {type: string}
        source: {$ref: "#/$defs/source"}
        verbatim: {$ref: "#/$defs/xml"}

  file:
    layer: imported
    description: An ARXML file.
    file: imported/{name}.yaml
    schema:
      x-opaque: true
      required: [path, verbatim]
      properties:
        path: {type: string, minLength: 1, description: where build writes it}
        verbatim: {$ref: "#/$defs/xml"}

  package:
    layer: imported
    description: UUID of an ARXML package.
    file: packages.yaml
    schema:
      x-opaque: true
      allOf: [{$ref: "#/$defs/arxml"}]

$defs:
  arxml:
    properties:
      package: {type: string, description: "ARXML path, /A/B"}
      shortName: {type: string, description: if not the name}
      uuid: {$ref: "#/$defs/uuid"}
      uuids: {type: object, x-opaque: true, additionalProperties: {type: string}}
      source: {$ref: "#/$defs/source"}
      kept: {$ref: "#/$defs/kept"}

  uuid: {type: string, x-opaque: true}

  # What import keeps beside the model, so that build can write it again. Packages kept and arxml define the fields.
  source:
    type: array
    x-opaque: true
    x-flow: true
    items:
      type: object
      required: [file]
      properties:
        file: {type: string, x-ref: file}
        rank: {type: integer, minimum: 1}
        earlier: {type: integer, minimum: 1}
  kept:
    type: array
    x-opaque: true
    items:
      type: object
      x-flow: true
      properties:
        at: {$ref: "#/$defs/xml"}
        was: {$ref: "#/$defs/xml"}
        xml: {$ref: "#/$defs/xml"}
        while: {$ref: "#/$defs/xml"}
        implied: {type: boolean}
        attributes: {type: array, items: {type: string}}
        without: {type: array, items: {type: string}}
        rank: {type: integer, minimum: 1}
  xml: {type: string, x-opaque: true, x-ref: {address: true, pattern: '\{\{([^{}]*)\}\}'}}
  verbatim:
    properties:
      verbatim: {$ref: "#/$defs/xml"}

  value:
    description: "number (physical for an applicationType), literal, list (array or record), or an object"
    type: [number, string, boolean, array, object]
    x-flow: true
    x-ref: {resolver: literal}
    items: {$ref: "#/$defs/value"}
    properties:
      constant: {type: string, x-ref: {to: constant, acyclic: true}}
      record: {type: array, items: {$ref: "#/$defs/value"}}
      raw: {type: [number, string], x-ref: {resolver: literal}}
      physical: {type: [number, string], x-ref: {resolver: literal}}
      unit: {type: string, x-ref: unit}

  asil: {enum: [QM, A, B, C, D], default: QM, x-weakens: lower}
  # An argument closes a finding, and nothing checks it, so a reviewer must read it.
  argument: {type: string, pattern: '\S', x-weakens: added}
  coexistence: {$ref: "#/$defs/argument", description: why different asil levels may share it}

  versioned:
    pattern: '^[^@]+(@[1-9][0-9]{0,8})?$'
    x-rules:
      - id: stale-link
        severity: warning
        check: self.endsWith("@" + string(model.follow("version")))
        message: "{.} is not confirmed for version {version}"
        hint: check it against the requirement, then update the link to NAME@{version}
  trace:
    type: string
    x-ref: {to: requirement, pattern: '^([^@]+)'}
    $ref: "#/$defs/versioned"
  satisfies:
    description: each NAME@VERSION
    type: array
    x-key: .
    x-flow: true
    x-weakens: removed
    items: {$ref: "#/$defs/trace"}
  # A component's requirements also set the least ASIL that it may have.
  allocated:
    type: array
    x-key: .
    x-flow: true
    x-weakens: removed
    items:
      $ref: "#/$defs/trace"
      x-rules:
        - id: asil-requirement
          check: '"QM A B C D".indexOf(element.?asil.orValue("QM")) >= "QM A B C D".indexOf(model.follow("asil"))'
          message: "{.} is ASIL {asil}, and the component is lower"
          hint: "set the component's asil to {asil} or higher"

  participant: {type: string, x-ref: {in: [/composition/instances/*/type/ports/*, /composition/ports/*]}}
  called: {type: string, x-ref: {in: [from/requires/operations/*, from/provides/operations/*]}}

  calibration: {enum: [none, read, write]}
  share: {type: number, exclusiveMinimum: 0, maximum: 1, default: 1, x-weakens: higher, description: the share that may be used}
  dataType: {type: string, x-ref: [applicationType, implementationType]}
  mappingSets: {type: array, x-flow: true, items: {type: string, x-ref: {to: mappingSet, spreads: false}}}
  end: {type: string, x-ref: {in: [/instances/*/type/ports/*, /ports/*]}}
  port.element: {type: string, x-ref: {in: [/ports/*/requires/elements/*, /ports/*/provides/elements/*]}}
  port.operation: {type: string, x-ref: {in: [/ports/*/requires/operations/*, /ports/*/provides/operations/*]}}
  port.mode: {type: string, x-ref: {in: [/ports/*/requires/group/modes/*, /ports/*/provides/group/modes/*]}}
  data: {type: string, x-ref: {in: [/ports/*/requires/elements/*, /ports/*/provides/elements/*, /variables/*, /parameters/*]}}
  accessed:
    type: string
    x-ref:
      in: [/ports/*/requires/elements/*, /ports/*/provides/elements/*, /ports/*/requires/operations/*, /ports/*/provides/operations/*, /variables/*, /parameters/*, /ports/*]

  shape:
    properties:
      base: {type: string, x-ref: baseType}
      type: {type: string, x-ref: implementationType, description: alias of}
      array: {$ref: "#/$defs/part"}
      fields: {type: array, x-key: name, items: {$ref: "#/$defs/part"}}
      union: {type: boolean}
      pointer: {type: object, x-flow: true, $ref: "#/$defs/shape"}
      const: {type: boolean}
      compuMethod: {type: string, x-ref: compuMethod}
      constraint: {type: string, x-ref: constraint}
      calibration: {$ref: "#/$defs/calibration"}

  part:
    type: object
    x-flow: true
    properties:
      name: {type: string}
    allOf:
      - $ref: "#/$defs/shape"
      - properties:
          length: {type: integer, minimum: 1, description: of an array}
          variable: {type: boolean, description: length is a maximum}
          description: {type: string}
          uuid: {$ref: "#/$defs/uuid"}
          kept: {$ref: "#/$defs/kept"}

  locals:
    type: array
    x-key: name
    items:
      type: object
      x-flow: true
      required: [name]
      properties:
        name: {type: string}
        type: {$ref: "#/$defs/dataType"}
        init: {$ref: "#/$defs/value"}
        scope: {enum: [explicit, implicit, static, perInstance, shared, constant]}
        calibration: {$ref: "#/$defs/calibration"}
        description: {type: string}
        uuid: {$ref: "#/$defs/uuid"}
        kept: {$ref: "#/$defs/kept"}

  ports:
    type: array
    x-key: name
    items:
      type: object
      x-flow: true
      required: [name]
      properties:
        name: {type: string}
        provides: {type: string, x-ref: interface}
        requires: {type: string, x-ref: interface}
        measures: {$ref: "#/$defs/argument", description: how input of a lower asil is checked}
        comSpecs:
          type: array
          x-key: name
          items:
            type: object
            x-flow: true
            required: [name]
            properties:
              name: {type: string, x-ref: {in: [../requires/elements/*, ../provides/elements/*, ../requires/operations/*, ../provides/operations/*]}}
              init: {$ref: "#/$defs/value"}
              aliveTimeout: {type: number, minimum: 0}
              queueLength: {type: integer, minimum: 0}
              ackTimeout: {type: number, minimum: 0}
              enableUpdate: {type: boolean}
              neverReceived: {type: boolean}
              endToEnd: {type: boolean, default: false, x-weakens: lower}
              kept: {$ref: "#/$defs/kept"}
              keptProvided: {$ref: "#/$defs/kept"}
        modeSpec:
          type: object
          properties:
            queueLength: {type: integer, minimum: 0}
            enhanced: {type: boolean}
            asynchronous: {type: boolean}
            kept: {$ref: "#/$defs/kept"}
            keptProvided: {$ref: "#/$defs/kept"}
        description: {type: string}
        uuid: {$ref: "#/$defs/uuid"}
        kept: {$ref: "#/$defs/kept"}
