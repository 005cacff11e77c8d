kind: ecu
name: Body
description: Behind the dashboard.
cores:
  - {name: Core0, budget: 0.6}
  - {name: Core1, budget: 0.6}
memories:
  - {name: Ram, type: ram, size: 32768, budget: 0.75}
  - {name: Flash, type: rom, size: 262144, budget: 0.75}
partitions:
  - {name: Driver, asil: A, core: Core0}
tasks:
  - {name: Inputs, core: Core0, period: 0.01, priority: 3, partition: Driver}
  - {name: Housekeeping, core: Core0, period: 0.1, priority: 1}
  - {name: Logic, core: Core1, period: 0.02, priority: 2}
