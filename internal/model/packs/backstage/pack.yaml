format: 1
name: backstage
description: A Backstage software catalog.
identity:
  kind: kind
  name: metadata/name
  namespace: metadata/namespace
  defaultNamespace: default
  ignoreCase: true
# A catalog shares its repositories with other YAML.
match:
  apiVersion: ^(scaffolder\.)?backstage\.io/
# So do the scaffolder's skeletons and Helm's charts. A Template's own ${{ parameters.x }} is no such mark.
template: '\$\{\{\s*values\b|\{%|(^|[^$])\{\{'
# Backstage replaces {$text: PATH} in any field, and likewise $json, $yaml and the two that its OpenAPI module adds.
placeholder: ^\$(text|json|yaml|openapi|asyncapi)$
layers:
  software: What is built and run.
  organisation: Who owns it.
  catalog: How the catalog itself is put together.

kinds:
  component:
    layer: software
    description: A service, website or library.
    tag: Component
    file: "{kind}s/{namespace}/{name}.yaml"
    beside: [spec/system, spec/owner]
    summary: [spec/type, spec/lifecycle, spec/owner, spec/system]
    example: {spec: {type: service, lifecycle: production, owner: team-a, dependsOn: ["resource:orders-db"]}}
    schema:
      $ref: "#/$defs/entity"
      properties:
        kind: {const: Component}
        spec:
          required: [type, lifecycle, owner]
          properties:
            type: {$ref: "#/$defs/text", description: "service, website, library, …"}
            lifecycle: {$ref: "#/$defs/lifecycle"}
            owner: {$ref: "#/$defs/owner"}
            system: {$ref: "#/$defs/system"}
            subcomponentOf: {type: string, x-ref: {to: component, acyclic: true}}
            providesApis: {$ref: "#/$defs/apis"}
            consumesApis: {$ref: "#/$defs/apis"}
            dependsOn: {$ref: "#/$defs/dependencies"}
            dependencyOf: {$ref: "#/$defs/dependencies"}

  api:
    layer: software
    description: An interface that components provide and consume.
    tag: API
    file: "{kind}s/{namespace}/{name}.yaml"
    beside: [spec/system, spec/owner]
    summary: [spec/type, spec/lifecycle, spec/owner, spec/system]
    example: {spec: {type: openapi, lifecycle: production, owner: team-a, definition: {$text: ./openapi.json}}}
    schema:
      $ref: "#/$defs/entity"
      properties:
        kind: {const: API}
        spec:
          required: [type, lifecycle, owner]
          properties:
            type: {$ref: "#/$defs/text", description: "openapi, asyncapi, graphql, grpc, mcp-server, …"}
            lifecycle: {$ref: "#/$defs/lifecycle"}
            owner: {$ref: "#/$defs/owner"}
            system: {$ref: "#/$defs/system"}
            definition:
              description: "Required, except in an mcp-server: the text, or {$text: PATH or URL}."
              type: [string, object]
              minLength: 1
              minProperties: 1
              maxProperties: 1
              propertyNames: {pattern: "^\\$"}
            remotes:
              description: Required in an mcp-server.
              type: array
              minItems: 1
              items:
                type: object
                required: [type, url]
                properties:
                  type: {$ref: "#/$defs/text"}
                  url: {$ref: "#/$defs/text"}
          if: {required: [type], properties: {type: {const: mcp-server}}}
          then: {required: [remotes]}
          else: {required: [definition]}

  resource:
    layer: software
    description: Infrastructure, such as a database or a queue.
    tag: Resource
    file: "{kind}s/{namespace}/{name}.yaml"
    beside: [spec/system, spec/owner]
    summary: [spec/type, spec/owner, spec/system]
    example: {spec: {type: database, owner: team-a}}
    schema:
      $ref: "#/$defs/entity"
      properties:
        kind: {const: Resource}
        spec:
          required: [type, owner]
          properties:
            type: {$ref: "#/$defs/text", description: "database, queue, bucket, …"}
            lifecycle: {$ref: "#/$defs/lifecycle"}
            owner: {$ref: "#/$defs/owner"}
            system: {$ref: "#/$defs/system"}
            dependsOn: {$ref: "#/$defs/dependencies"}
            dependencyOf: {$ref: "#/$defs/dependencies"}

  system:
    layer: software
    description: Components, APIs and resources that work together.
    tag: System
    file: "{kind}s/{namespace}/{name}.yaml"
    beside: [spec/domain, spec/owner]
    summary: [spec/owner, spec/domain]
    example: {spec: {owner: team-a}}
    schema:
      $ref: "#/$defs/entity"
      properties:
        kind: {const: System}
        spec:
          required: [owner]
          properties:
            type: {$ref: "#/$defs/text"}
            owner: {$ref: "#/$defs/owner"}
            domain: {type: string, x-ref: domain}

  domain:
    layer: software
    description: The systems of one business area.
    tag: Domain
    file: "{kind}s/{namespace}/{name}.yaml"
    beside: [spec/subdomainOf, spec/owner]
    summary: [spec/owner, spec/subdomainOf]
    example: {spec: {owner: team-a}}
    schema:
      $ref: "#/$defs/entity"
      properties:
        kind: {const: Domain}
        spec:
          required: [owner]
          properties:
            type: {$ref: "#/$defs/text"}
            owner: {$ref: "#/$defs/owner"}
            subdomainOf: {type: string, x-ref: {to: domain, acyclic: true}}

  group:
    layer: organisation
    description: A team or other unit.
    tag: Group
    file: "{kind}s/{namespace}/{name}.yaml"
    beside: [spec/parent]
    summary: [spec/type, spec/parent]
    example: {spec: {type: team}}
    schema:
      $ref: "#/$defs/entity"
      properties:
        kind: {const: Group}
        spec:
          required: [type, children]
          properties:
            type: {$ref: "#/$defs/text", description: "team, business-unit, …"}
            profile: {$ref: "#/$defs/profile"}
            parent: {type: string, x-ref: {to: group, acyclic: true}}
            children: {$ref: "#/$defs/groups"}
            members: {type: array, items: {type: string, x-ref: user}}

  user:
    layer: organisation
    description: A person.
    tag: User
    file: "{kind}s/{namespace}/{name}.yaml"
    beside: [spec/memberOf]
    summary: [spec/profile/displayName, spec/memberOf]
    example: {spec: {memberOf: [team-a]}}
    schema:
      $ref: "#/$defs/entity"
      properties:
        kind: {const: User}
        spec:
          required: [memberOf]
          properties:
            profile: {$ref: "#/$defs/profile"}
            memberOf: {$ref: "#/$defs/groups"}

  location:
    layer: catalog
    description: Points Backstage at more files. Its targets follow the files that a change set makes or removes.
    tag: Location
    file: "{kind}s/{namespace}/{name}.yaml"
    beside: [spec/type]
    lists: [spec/targets, spec/target]
    summary: [spec/type, spec/target]
    example: {spec: {targets: ["./components/**/*.yaml"]}}
    schema:
      $ref: "#/$defs/entity"
      properties:
        kind: {const: Location}
        spec:
          properties:
            type: {$ref: "#/$defs/text", description: url or file}
            target: {$ref: "#/$defs/text"}
            targets: {type: array, x-key: ., items: {$ref: "#/$defs/text"}}
            presence: {enum: [required, optional]}

  # Only its owner is known, so that a rename reaches it.
  template:
    layer: catalog
    description: A scaffolder template.
    tag: Template
    file: "{kind}s/{namespace}/{name}.yaml"
    beside: [spec/owner]
    summary: [spec/type, spec/owner]
    schema:
      required: [apiVersion, metadata, spec]
      properties:
        apiVersion: {type: string, default: scaffolder.backstage.io/v1beta3}
        kind: {const: Template}
        metadata: {$ref: "#/$defs/metadata"}
        spec:
          type: object
          required: [type, steps]
          additionalProperties: true
          properties:
            type: {$ref: "#/$defs/text"}
            owner: {$ref: "#/$defs/owner"}
            steps: {type: array}

$defs:
  entity:
    required: [apiVersion, metadata, spec]
    additionalProperties: false
    properties:
      apiVersion: {enum: [backstage.io/v1alpha1, backstage.io/v1beta1], default: backstage.io/v1alpha1}
      kind: {type: string}
      metadata: {$ref: "#/$defs/metadata"}
      spec: {type: object}
  metadata:
    type: object
    properties:
      name: {$ref: "#/$defs/name"}
      namespace: {type: string, maxLength: 63, pattern: "^[a-z0-9]([a-z0-9-]*[a-z0-9])?$"}
      title: {$ref: "#/$defs/text"}
      description: {type: string}
      labels:
        type: object
        propertyNames: {$ref: "#/$defs/key"}
        additionalProperties: {$ref: "#/$defs/label"}
      annotations:
        type: object
        propertyNames: {$ref: "#/$defs/key"}
        properties:
          backstage.io/techdocs-entity: {type: string, x-ref: {to: [component, api, resource, system, domain], explicit: true}}
        additionalProperties: {type: string}
      tags:
        description: Lower case, with - between words.
        type: array
        x-key: .
        items: {$ref: "#/$defs/tag"}
      links:
        type: array
        x-key: url
        uniqueItems: false
        items:
          type: object
          required: [url]
          properties:
            url: {$ref: "#/$defs/url"}
            title: {$ref: "#/$defs/words"}
            icon: {$ref: "#/$defs/words"}
            type: {$ref: "#/$defs/text"}
  text: {type: string, minLength: 1}
  words: {type: string, pattern: "\\S"}
  url: {type: string, pattern: "^(?:[A-Za-z][A-Za-z0-9+.-]*:(?://[^\\s/]+(?:[/?#]|$)|[^/\\s])|file:/)"}
  name: {type: string, maxLength: 63, pattern: "^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$"}
  label: {type: string, maxLength: 63, pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$"}
  tag: {type: string, maxLength: 63, pattern: "^[a-z0-9:+#]+(-[a-z0-9:+#]+)*$"}
  key: {maxLength: 317, pattern: "^([a-z0-9]+(-+[a-z0-9]+)*(\\.[a-z0-9]+(-+[a-z0-9]+)*)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"}
  lifecycle: {$ref: "#/$defs/text", description: "experimental, production, deprecated, …"}
  owner: {type: string, x-ref: {to: [group, user], default: group}}
  system: {type: string, x-ref: system}
  apis: {type: array, items: {type: string, x-ref: api}}
  groups: {type: array, default: [], items: {type: string, x-ref: group}}
  dependencies: {type: array, items: {type: string, x-ref: {to: [component, resource, api, system], explicit: true}}}
  profile:
    type: object
    additionalProperties: true
    properties:
      displayName: {$ref: "#/$defs/text"}
      email: {$ref: "#/$defs/text"}
      picture: {$ref: "#/$defs/text"}
