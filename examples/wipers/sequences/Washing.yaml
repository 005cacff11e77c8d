kind: sequence
name: Washing
description: The driver pulls the stalk.
composition: Wiping
satisfies: [WASH-1@1]
steps:
  - {from: stalk.Wash, to: wash.Request, send: pulled}
  - {from: wash.Pump, to: pump.Motor, call: SetDuty}
  - {from: pump.Motor, to: wash.Pump, reply: SetDuty}
  - {from: wash.Wipe, to: arbiter.AfterWash, send: command}
  - {from: arbiter.Command, to: left.Command, send: command}
  - {from: arbiter.Command, to: right.Command, send: command}
