format: 1
name: kubernetes
description: Kubernetes manifests and kustomizations.
identity:
  kind: kind
  name: metadata/name
  namespace: metadata/namespace
  defaultNamespace: default
  # A manifest with no namespace gets one when it is applied.
  looseDefault: true
  bareReferences: true
  # Patches, generators and variants define an object again, and all are parts of one.
  repeats: true
match:
  apiVersion: ^(v1$|(apps|batch|autoscaling|policy|extensions|(networking|storage|rbac\.authorization)\.k8s\.io)/)
template: '\{\{|\{%'
documents:
  - files: [kustomization.yaml, kustomization.yml]
    kind: kustomization
    holds:
      configMapGenerator/*/name: configmap
      secretGenerator/*/name: secret
  - has: [items/*/kind]
    kind: other
    holds: {items/*: "*"}
  - has: [kind]
    kind: other
layers:
  workloads: What runs.
  network: How it is reached.
  data: What it reads and stores.
  access: What it may do.
  files: Documents that are named by their file.

# The shapes go as far as the references do. A cluster holds more than its manifests, so
# a reference that names nothing is a warning.
kinds:
  deployment:
    <<: &placed {file: "{name}-{kind}.yaml", beside: [metadata/namespace], names: "^[^/%\\s]+$"}
    tag: Deployment
    layer: workloads
    description: Replicated pods.
    summary: [spec/replicas, spec/template/spec/containers/*/image]
    example:
      spec:
        selector: {matchLabels: {app: web}}
        template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: nginx}]}}
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: apps/v1}
        spec: {$ref: "#/$defs/workload"}

  statefulset:
    <<: *placed
    tag: StatefulSet
    layer: workloads
    description: Pods with lasting names and storage.
    onRename: its pods get new claims, with none of the data
    summary: [spec/replicas, spec/template/spec/containers/*/image]
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: apps/v1}
        spec:
          $ref: "#/$defs/workload"
          properties:
            serviceName: {$ref: "#/$defs/service"}

  daemonset:
    <<: *placed
    tag: DaemonSet
    layer: workloads
    description: A pod on each node.
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: apps/v1}
        spec: {$ref: "#/$defs/workload"}

  replicaset:
    <<: *placed
    tag: ReplicaSet
    layer: workloads
    description: Replicated pods, with no rollouts.
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: apps/v1}
        spec: {$ref: "#/$defs/workload"}

  replicationcontroller:
    <<: *placed
    tag: ReplicationController
    layer: workloads
    description: The older form of a replicaset.
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: v1}
        spec: {$ref: "#/$defs/workload"}

  job:
    <<: *placed
    tag: Job
    layer: workloads
    description: Pods that run to their end.
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: batch/v1}
        spec: {$ref: "#/$defs/workload"}

  cronjob:
    <<: *placed
    tag: CronJob
    layer: workloads
    description: A job on a schedule.
    summary: [spec/schedule]
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: batch/v1}
        spec:
          additionalProperties: true
          properties:
            schedule: {type: string}
            jobTemplate:
              additionalProperties: true
              properties:
                spec: {$ref: "#/$defs/workload"}

  pod:
    <<: *placed
    tag: Pod
    layer: workloads
    description: One pod.
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: v1}
        spec: {$ref: "#/$defs/pod"}

  horizontalpodautoscaler:
    <<: *placed
    tag: HorizontalPodAutoscaler
    layer: workloads
    description: Scales a workload.
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: autoscaling/v2}
        spec:
          additionalProperties: true
          properties:
            scaleTargetRef:
              properties:
                apiVersion: {type: string}
                kind: {type: string}
                name:
                  type: string
                  x-ref:
                    to: &scalable [deployment, statefulset, replicaset, replicationcontroller]
                    kindFrom: kind
                    severity: warning

  poddisruptionbudget:
    <<: *placed
    tag: PodDisruptionBudget
    layer: workloads
    description: Limits evictions.
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: policy/v1}
        spec:
          additionalProperties: true
          properties:
            selector: {$ref: "#/$defs/pods"}

  service:
    <<: *placed
    tag: Service
    layer: network
    description: A host name for the pods that it selects.
    summary: [spec/type, spec/selector]
    example: {spec: {selector: {app: web}, ports: [{port: 80}]}}
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: v1}
        spec:
          additionalProperties: true
          properties:
            type: {enum: [ClusterIP, NodePort, LoadBalancer, ExternalName]}
            selector: {$ref: "#/$defs/pods"}
            ports:
              type: array
              items:
                additionalProperties: true
                properties:
                  name: {type: string}
                  port: {type: integer}
                  targetPort: {type: [integer, string]}

  ingress:
    <<: *placed
    tag: Ingress
    layer: network
    description: Routes HTTP to services.
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: networking.k8s.io/v1}
        spec:
          additionalProperties: true
          properties:
            defaultBackend: {$ref: "#/$defs/backend"}
            backend: {$ref: "#/$defs/backend"}
            tls:
              type: array
              items: {additionalProperties: true, properties: {secretName: {$ref: "#/$defs/secret"}}}
            rules:
              type: array
              items:
                properties:
                  host: {type: string}
                  http:
                    properties:
                      paths:
                        type: array
                        items: {additionalProperties: true, properties: {backend: {$ref: "#/$defs/backend"}}}

  networkpolicy:
    <<: *placed
    tag: NetworkPolicy
    layer: network
    description: Limits the traffic of pods.
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: networking.k8s.io/v1}
        spec:
          additionalProperties: true
          properties:
            podSelector: {$ref: "#/$defs/pods"}
            ingress: {type: array, items: {additionalProperties: true, properties: {from: {$ref: "#/$defs/peers"}}}}
            egress: {type: array, items: {additionalProperties: true, properties: {to: {$ref: "#/$defs/peers"}}}}

  configmap:
    <<: *placed
    tag: ConfigMap
    layer: data
    description: Settings for pods.
    predefined: [kube-root-ca.crt]
    example: {data: {LOG_LEVEL: info}}
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: v1}
        data: {$ref: "#/$defs/texts", x-mentions: service}
        binaryData: {$ref: "#/$defs/texts"}

  secret:
    <<: *placed
    tag: Secret
    layer: data
    description: Secret settings for pods.
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: v1}
        type: {type: string}
        data: {$ref: "#/$defs/texts", description: in base64}
        stringData: {$ref: "#/$defs/texts", x-mentions: service}

  persistentvolumeclaim:
    <<: *placed
    tag: PersistentVolumeClaim
    layer: data
    description: A request for storage.
    onRename: a cluster takes it for a new claim, with none of the data
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: v1}
        spec: {$ref: "#/$defs/claim"}

  persistentvolume:
    <<: *placed
    tag: PersistentVolume
    layer: data
    description: A piece of storage.
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: v1}
        spec:
          additionalProperties: true
          x-mentions: [secret, persistentvolumeclaim]
          properties:
            storageClassName: {$ref: "#/$defs/class"}

  storageclass:
    <<: *placed
    tag: StorageClass
    layer: data
    description: A sort of storage.
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: storage.k8s.io/v1}
        parameters: {x-mentions: secret}

  serviceaccount:
    <<: *placed
    tag: ServiceAccount
    layer: access
    description: What pods run as.
    predefined: [default]
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: v1}
        secrets: {$ref: "#/$defs/secrets"}
        imagePullSecrets: {$ref: "#/$defs/secrets"}

  role:
    <<: *placed
    tag: Role
    layer: access
    description: Rights in a namespace.
    predefined: [extension-apiserver-authentication-reader]
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: rbac.authorization.k8s.io/v1}
        rules: {$ref: "#/$defs/rules"}

  clusterrole:
    <<: *placed
    tag: ClusterRole
    layer: access
    description: Rights in the cluster.
    predefined: [view, edit, admin, cluster-admin]
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: rbac.authorization.k8s.io/v1}
        rules: {$ref: "#/$defs/rules"}

  rolebinding:
    <<: *placed
    tag: RoleBinding
    layer: access
    description: Grants a role in a namespace.
    summary: [roleRef/name]
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: rbac.authorization.k8s.io/v1}
        roleRef: {$ref: "#/$defs/role"}
        subjects: {$ref: "#/$defs/subjects"}

  clusterrolebinding:
    <<: *placed
    tag: ClusterRoleBinding
    layer: access
    description: Grants a role in the cluster.
    summary: [roleRef/name]
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: rbac.authorization.k8s.io/v1}
        roleRef: {$ref: "#/$defs/role"}
        subjects: {$ref: "#/$defs/subjects"}

  namespace:
    <<: *placed
    tag: Namespace
    layer: access
    description: A namespace. What is in it does not follow a rename.
    schema:
      $ref: "#/$defs/object"
      properties:
        apiVersion: {default: v1}

  kustomization:
    layer: files
    description: Its resources follow the files that a change set makes or removes.
    lists: [resources, patchesStrategicMerge]
    summary: [namespace, resources]
    schema:
      additionalProperties: true
      properties:
        namespace: {type: string, x-mentions: namespace}
        resources: {type: [array, "null"], x-key: ., items: {type: string}}
        patchesStrategicMerge:
          x-mentions: &all [
            deployment, statefulset, daemonset, replicaset, replicationcontroller, job, cronjob, pod,
            horizontalpodautoscaler, poddisruptionbudget, service, ingress, networkpolicy, configmap, secret,
            persistentvolumeclaim, persistentvolume, storageclass, serviceaccount, role, clusterrole, rolebinding,
            clusterrolebinding, namespace]
        patches: {$ref: "#/$defs/patches"}
        patchesJson6902: {$ref: "#/$defs/patches"}
        replicas:
          type: array
          items:
            properties:
              name: {type: string, x-ref: {to: *scalable, severity: none}}
              count: {type: integer}
        vars: {type: array, items: {additionalProperties: true, properties: {objref: {$ref: "#/$defs/target"}}}}
        replacements:
          type: array
          items:
            additionalProperties: true
            properties:
              source: {$ref: "#/$defs/target"}
              targets:
                type: array
                items:
                  additionalProperties: true
                  properties:
                    select: {$ref: "#/$defs/target"}
                    reject: {type: array, items: {$ref: "#/$defs/target"}}

  other:
    layer: files
    description: A document of any other kind, such as a custom resource. What it refers to is not known.
    summary: [kind, metadata/name]
    schema:
      additionalProperties: true
      properties:
        apiVersion: {}
        kind: {}
        metadata: {additionalProperties: true}
      x-mentions: *all

$defs:
  object:
    required: [apiVersion, metadata]
    additionalProperties: true
    properties:
      apiVersion: {type: string}
      kind: {type: string}
      metadata:
        additionalProperties: true
        properties:
          name: {type: string}
          namespace: {type: [string, "null"], x-mentions: namespace}
          labels: {$ref: "#/$defs/texts"}
          annotations: {$ref: "#/$defs/texts", x-mentions: [secret, configmap, serviceaccount]}
  texts: {type: [object, "null"], additionalProperties: {type: [string, "null"]}}

  configmap: {type: string, x-ref: {to: configmap, severity: warning}}
  secret: {type: string, x-ref: {to: secret, severity: warning}}
  service: {type: string, x-ref: {to: service, severity: warning}}
  account: {type: string, x-ref: {to: serviceaccount, severity: warning}}
  class: {type: [string, "null"], x-ref: {to: storageclass, severity: none}}
  secrets: {type: [array, "null"], items: {additionalProperties: true, properties: {name: {$ref: "#/$defs/secret"}}}}
  pods:
    type: [object, "null"]
    x-ref:
      to: &workloads [deployment, statefulset, daemonset, replicaset, replicationcontroller, job, cronjob, pod]
      labels: &labels [spec/template/metadata/labels, spec/jobTemplate/spec/template/metadata/labels, metadata/labels]
      severity: warning
  peers:
    type: [array, "null"]
    items:
      additionalProperties: true
      properties:
        podSelector: {x-ref: {to: *workloads, labels: *labels, severity: none}}

  workload:
    additionalProperties: true
    properties:
      replicas: {type: [integer, "null"], minimum: 0}
      selector: {description: must match the template's labels}
      template:
        additionalProperties: true
        properties:
          metadata:
            additionalProperties: true
            properties:
              labels: {$ref: "#/$defs/texts"}
          spec: {$ref: "#/$defs/pod"}
      volumeClaimTemplates:
        type: array
        items: {additionalProperties: true, properties: {spec: {$ref: "#/$defs/claim"}}}
    x-rules:
      - id: selector
        check: >-
          !has(self.selector) || self.selector == null || !has(self.selector.matchLabels) ||
          self.?template.?metadata.?labels.orValue(null) == null ||
          self.selector.matchLabels.all(key, key in self.template.metadata.labels &&
            self.template.metadata.labels[key] == self.selector.matchLabels[key])
        message: the selector does not match the template's labels
        hint: give the template each label of the selector
        severity: warning
  pod:
    additionalProperties: true
    properties:
      containers: {$ref: "#/$defs/containers"}
      initContainers: {$ref: "#/$defs/containers"}
      serviceAccountName: {$ref: "#/$defs/account"}
      serviceAccount: {$ref: "#/$defs/account"}
      imagePullSecrets: {$ref: "#/$defs/secrets"}
      subdomain: {type: string, x-ref: {to: service, severity: none}}
      volumes:
        type: [array, "null"]
        x-key: name
        items:
          additionalProperties: true
          x-mentions: secret
          properties:
            name: {type: string}
            configMap: {$ref: "#/$defs/fromConfigMap"}
            secret:
              additionalProperties: true
              properties:
                secretName: {$ref: "#/$defs/secret"}
                items: {type: array, items: {additionalProperties: true, properties: {key: {$ref: "#/$defs/itemKey"}}}}
            persistentVolumeClaim:
              additionalProperties: true
              properties:
                claimName: {type: string, x-ref: {to: persistentvolumeclaim, severity: warning}}
            projected:
              additionalProperties: true
              properties:
                sources:
                  type: array
                  items:
                    additionalProperties: true
                    properties:
                      configMap: {$ref: "#/$defs/fromConfigMap"}
                      secret: {$ref: "#/$defs/fromSecret"}
  containers:
    type: [array, "null"]
    x-key: name
    items:
      additionalProperties: true
      properties:
        name: {type: string}
        image: {type: string}
        command: {x-mentions: &named [service, configmap, secret]}
        args: {x-mentions: *named}
        env:
          type: [array, "null"]
          x-key: name
          uniqueItems: false
          items:
            additionalProperties: true
            properties:
              name: {type: string}
              value: {type: [string, "null"], x-mentions: *named}
              valueFrom:
                additionalProperties: true
                properties:
                  configMapKeyRef: {$ref: "#/$defs/fromConfigMap"}
                  secretKeyRef: {$ref: "#/$defs/fromSecret"}
        envFrom:
          type: [array, "null"]
          items:
            additionalProperties: true
            properties:
              configMapRef: {$ref: "#/$defs/fromConfigMap"}
              secretRef: {$ref: "#/$defs/fromSecret"}
        volumeMounts:
          type: [array, "null"]
          x-key: mountPath
          uniqueItems: false
          items:
            additionalProperties: true
            properties:
              # A claim template or another part may define the volume.
              name: {type: string, x-ref: {in: ../../volumes/*, severity: none}}
              mountPath: {type: string}
  fromConfigMap:
    $ref: "#/$defs/from"
    properties:
      name: {$ref: "#/$defs/configmap"}
  fromSecret:
    $ref: "#/$defs/from"
    properties:
      name: {$ref: "#/$defs/secret"}
  from:
    additionalProperties: true
    properties:
      name: {}
      key: {type: string, x-ref: {in: [name/data/*, name/stringData/*, name/binaryData/*], severity: warning}}
      items: {type: array, items: {additionalProperties: true, properties: {key: {$ref: "#/$defs/itemKey"}}}}
  itemKey:
    type: string
    x-ref:
      in: [../name/data/*, ../name/stringData/*, ../name/binaryData/*, ../secretName/data/*, ../secretName/stringData/*]
      severity: none
  claim:
    additionalProperties: true
    properties:
      storageClassName: {$ref: "#/$defs/class"}
      volumeName: {type: string, x-ref: {to: persistentvolume, severity: none}}
  backend:
    additionalProperties: true
    properties:
      service: {additionalProperties: true, properties: {name: {$ref: "#/$defs/service"}}}
      serviceName: {$ref: "#/$defs/service"}

  rules:
    type: [array, "null"]
    items: {additionalProperties: true, properties: {resourceNames: {x-mentions: *all}}}
  role:
    properties:
      apiGroup: {type: string}
      kind: {enum: [Role, ClusterRole]}
      name: {type: string, x-ref: {to: [role, clusterrole], kindFrom: kind, severity: warning}}
  subjects:
    type: [array, "null"]
    items:
      additionalProperties: true
      properties:
        kind: {type: string}
        name: {type: string, x-ref: {to: serviceaccount, kindFrom: kind, namespaceFrom: namespace, severity: warning}}
        namespace: {type: string, x-mentions: namespace}
  patches:
    type: [array, "null"]
    items:
      additionalProperties: true
      properties:
        patch: {type: string, x-mentions: *all}
        target: {$ref: "#/$defs/target"}
  target:
    additionalProperties: true
    properties:
      kind: {type: string}
      name: {type: string, x-ref: {to: *all, kindFrom: kind, namespaceFrom: namespace, severity: none}}
