kind: requirement
name: WIPE-1
text: The wipers get true inputs from the driver and the vehicle.
version: 1
asil: A
---
kind: requirement
name: WIPE-2
text: The stalk's position is read at least every 10 ms.
version: 1
asil: A
derivedFrom: [WIPE-1@1]
---
kind: requirement
name: WIPE-3
text: The vehicle's speed is passed on within 20 ms.
version: 2
asil: A
derivedFrom: [WIPE-1@1]
---
kind: requirement
name: WASH-1
text: The blades wipe after each wash.
version: 1
