kind: component
name: Stalk
description: Debounces the wiper stalk.
type: sensorActuator
asil: A
satisfies: [WIPE-2@1]
ports:
  - name: Position
    provides: IStalk
    comSpecs:
      - {name: mode, init: Parked}
  - {name: Wash, provides: IWashRequest}
mappingSets: [WiperTypes]
runnables:
  - name: Sample
    events:
      - {period: 0.01}
    writes: [Position.mode]
    sends: [Wash.pulled]
    wcet: 0.0001
memory: {ram: 48, rom: 900}
