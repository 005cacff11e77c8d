{kind: rule, name: stop, version: 2}
---
{kind: rule, name: spare, version: 1}
---
{kind: type, name: byte}
---
{kind: type, name: speed}
---
{kind: type, name: gear, literals: [{name: park}, {name: drive}]}
---
{kind: table, name: all, rows: [{type: speed, storedAs: byte}, {type: gear}]}
---
kind: unit
name: sensor
level: high
limits: {load: 0.5}
meets: [stop@2]
tables: [all]
ports:
  - {name: out, type: speed}
  - {name: aux}
steps:
  - {name: read}
  - {name: send, after: [read]}
---
kind: unit
name: lever
tables: [all]
ports:
  - {name: out, type: gear, start: park}
events:
  - {period: 1, kept: secret}
  - {period: 2}
kept: |
    <secret>{{unit/sensor/ports/aux}}</secret>
    <own>{{unit/lever/ports/out}}</own>
    <wire>{{unit/box/wires/s.out,out}}</wire>
---
{kind: unit, name: dial, ports: [{name: in}]}
---
{kind: unit, name: lamp, ports: [{name: in}]}
---
kind: unit
name: box
ports: [{name: out}, {name: aux}]
parts: [{name: s, is: sensor}]
wires:
  - {from: s.out, to: out}
---
kind: unit
name: car
parts: [{name: b, is: box}, {name: d, is: dial}, {name: l, is: lamp}]
wires:
  - {from: b.out, to: d.in}
  - {from: b.aux, to: l.in}
