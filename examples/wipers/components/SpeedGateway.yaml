kind: component
name: SpeedGateway
description: Derives the speed from the wheel sensors.
asil: A
satisfies: [WIPE-3@2]
ports:
  - name: Speed
    provides: ISpeed
    comSpecs:
      - {name: value, init: 0}
mappingSets: [WiperTypes]
runnables:
  - name: Update
    events:
      - {period: 0.02}
    writes: [Speed.value]
    wcet: 0.0003
memory: {ram: 96, rom: 1500}
