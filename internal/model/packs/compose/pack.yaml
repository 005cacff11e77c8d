format: 1
name: compose
description: Docker Compose projects.
identity:
  # An override file defines a service again, and both are parts of one.
  repeats: true
  group:
    per: folder
    roots: &standard [compose.yaml, compose.yml, docker-compose.yaml, docker-compose.yml]
    joins: [include/*, include/*/path, include/*/path/*, services/*/extends/file]
template: '\{\{|\{%'
documents:
  - files: *standard
    kind: file
    holds: &holds
      services/*: service
      networks/*: network
      volumes/*: volume
      secrets/*: secret
      configs/*: config
      models/*: model
  - files: ["{compose,docker-compose}[._-]*.{yaml,yml}", "*[._-]compose.{yaml,yml}"]
    has: [services, networks, volumes, secrets, configs, include]
    kind: file
    holds: *holds
  # A file of any other name is known by what its services have.
  - has: [services/*/image, services/*/build, services/*/extends, services/*/depends_on, services/*/volumes,
          services/*/networks, services/*/ports, services/*/environment]
    kind: file
    holds: *holds
layers:
  project: What a Compose file defines.

kinds:
  service:
    layer: project
    description: A container. Its name is also its host name.
    file: compose.yaml
    names: &name ^[A-Za-z0-9_][A-Za-z0-9_.-]*$
    summary: [image, build, depends_on]
    example: {image: "postgres:17", volumes: ["data:/var/lib/postgresql/data"], depends_on: [cache]}
    schema:
      type: [object, "null"]
      <<: &closed {patternProperties: {^x-: {}}, additionalProperties: false}
      properties:
        image: {type: [string, "null"]}
        build:
          type: [string, object, "null"]
          additionalProperties: true
          properties:
            context: {type: string}
            dockerfile: {type: string}
            args: {$ref: "#/$defs/text"}
            secrets: {$ref: "#/$defs/secrets"}
            additional_contexts:
              items: {$ref: "#/$defs/context"}
              additionalProperties: {$ref: "#/$defs/context"}
        extends:
          type: [string, object]
          x-ref: &base {to: service, pattern: &literal "^([^$]+)$", severity: warning}
          properties:
            file: {type: string}
            service: {type: string, x-ref: *base}
        container_name: {type: [string, "null"]}
        command: {$ref: "#/$defs/text"}
        entrypoint: {$ref: "#/$defs/text"}
        restart: {type: [string, "null"]}
        environment:
          $ref: "#/$defs/text"
          type: [array, object, "null"]
          additionalProperties: {type: [string, number, boolean, "null"]}
        env_file: {}
        ports: {type: [array, "null"], items: {type: [string, number, object]}}
        depends_on:
          type: [array, object, "null"]
          x-key: .
          items: {type: string, x-ref: &needed {to: service, pattern: *literal, acyclic: true}}
          propertyNames: {x-ref: *needed}
          additionalProperties:
            required: [condition]
            properties:
              condition: {type: string, default: service_started}
              required: {}
              restart: {}
        volumes:
          type: [array, "null"]
          x-key: target
          uniqueItems: false
          items:
            type: [string, object]
            # One letter before the colon is a drive. A variable's default may name a volume too.
            x-ref: {to: volume, pattern: '^(?:(\w[\w.-]+)|\$\{\w+:?-(\w[\w.-]+)\}):'}
            additionalProperties: true
            properties:
              type: {type: string}
              source: {type: string, x-ref: {to: volume, pattern: *literal, when: {type: ^volume$}}}
              target: {type: string}
        networks:
          type: [array, object, "null"]
          x-key: .
          items: {type: string, x-ref: &network {to: network, pattern: *literal}}
          propertyNames: {x-ref: *network}
          additionalProperties:
            type: [object, "null"]
            additionalProperties: true
            properties:
              aliases: {}
        secrets: {$ref: "#/$defs/secrets"}
        configs:
          type: [array, "null"]
          x-key: source
          uniqueItems: false
          items:
            type: [string, object]
            x-ref: &config {to: config, pattern: *literal}
            additionalProperties: true
            properties:
              source: {type: string, x-ref: *config}
        models:
          type: [array, object, "null"]
          x-key: .
          items: {type: string, x-ref: &model {to: model, pattern: *literal}}
          propertyNames: {x-ref: *model}
          additionalProperties: {type: [object, "null"]}
        links:
          type: [array, "null"]
          x-key: .
          items: {type: string, x-ref: {to: service, pattern: "^([^:$]+)(?::|$)", acyclic: true}}
        volumes_from:
          type: [array, "null"]
          x-key: .
          items: {type: string, x-ref: {to: service, pattern: "^([^:$]+)(?::r[ow])?$", acyclic: true}}
        network_mode: {$ref: "#/$defs/shared"}
        ipc: {$ref: "#/$defs/shared"}
        pid: {$ref: "#/$defs/shared"}
        healthcheck: {$ref: "#/$defs/text"}
        labels: {$ref: "#/$defs/text"}
        deploy: {$ref: "#/$defs/text"}
        profiles: {}
        annotations: {}
        attach: {}
        blkio_config: {}
        cap_add: {}
        cap_drop: {}
        cgroup: {}
        cgroup_parent: {}
        cpu_count: {}
        cpu_percent: {}
        cpu_period: {}
        cpu_quota: {}
        cpu_rt_period: {}
        cpu_rt_runtime: {}
        cpu_shares: {}
        cpus: {}
        cpuset: {}
        credential_spec: {}
        develop: {}
        device_cgroup_rules: {}
        devices: {}
        dns: {}
        dns_opt: {}
        dns_search: {}
        domainname: {}
        expose: {}
        external_links: {}
        extra_hosts: {}
        gpus: {}
        group_add: {}
        hostname: {}
        init: {}
        isolation: {}
        label_file: {}
        logging: {}
        mac_address: {}
        mem_limit: {}
        mem_reservation: {}
        mem_swappiness: {}
        memswap_limit: {}
        oom_kill_disable: {}
        oom_score_adj: {}
        pids_limit: {}
        platform: {}
        post_start: {}
        pre_stop: {}
        privileged: {}
        provider: {}
        pull_policy: {}
        pull_refresh_after: {}
        read_only: {}
        runtime: {}
        scale: {}
        security_opt: {}
        shm_size: {}
        stdin_open: {}
        stop_grace_period: {}
        stop_signal: {}
        storage_opt: {}
        sysctls: {}
        tmpfs: {}
        tty: {}
        ulimits: {}
        use_api_socket: {}
        user: {}
        userns_mode: {}
        uts: {}
        working_dir: {}

  volume:
    layer: project
    description: Storage that outlives containers.
    onRename: >-
      unless it has the field name, Docker starts an empty volume;
      set name to the old PROJECT_VOLUME to keep the data
    file: compose.yaml
    names: ^\w[\w.-]+$
    schema:
      type: [object, "null"]
      <<: *closed
      properties:
        <<: &common
          name: {type: string, description: "what Docker calls it, if not PROJECT_NAME"}
          external: {description: true if it is made elsewhere}
          labels: {}
        driver: {type: string}
        driver_opts: {}

  network:
    layer: project
    description: A network. A service that names none is on default.
    file: compose.yaml
    names: *name
    predefined: [default]
    schema:
      type: [object, "null"]
      <<: *closed
      properties:
        <<: *common
        driver: {type: string}
        driver_opts: {}
        ipam: {}
        internal: {}
        attachable: {}
        enable_ipv4: {}
        enable_ipv6: {}

  secret:
    layer: project
    description: A secret, which a service finds at /run/secrets/NAME.
    file: compose.yaml
    names: *name
    example: {file: ./password.txt}
    schema:
      type: [object, "null"]
      <<: *closed
      properties:
        <<: *common
        file: {type: string}
        environment: {type: string}
        driver: {}
        driver_opts: {}
        template_driver: {}

  config:
    layer: project
    description: A file that services are given.
    file: compose.yaml
    names: *name
    example: {file: ./nginx.conf}
    schema:
      type: [object, "null"]
      <<: *closed
      properties:
        <<: *common
        file: {type: string}
        environment: {type: string}
        content: {type: string, x-mentions: service}
        template_driver: {}

  model:
    layer: project
    description: An AI model that services use.
    file: compose.yaml
    names: *name
    example: {model: ai/smollm2}
    schema:
      type: [object, "null"]
      <<: *closed
      properties:
        model: {type: string}
        name: {}
        context_size: {}
        runtime_flags: {}

  file:
    layer: project
    description: The rest of a Compose file, named by its path.
    schema:
      type: [object, "null"]
      <<: *closed
      properties:
        name: {type: string, description: of the project}
        include: {}
        version: {}

$defs:
  text: {x-mentions: [service, network, secret, config]}
  shared:
    type: [string, "null"]
    description: service:NAME, or a mode
    x-ref: {to: service, pattern: "^service:([^$]+)$", acyclic: true}
  context: {type: string, x-ref: {to: service, pattern: "(?:^|=)service:([^$]+)$"}}
  secrets:
    type: [array, "null"]
    x-key: source
    uniqueItems: false
    items:
      type: [string, object]
      x-ref: &secret {to: secret, pattern: *literal}
      additionalProperties: true
      properties:
        source: {type: string, x-ref: *secret}
