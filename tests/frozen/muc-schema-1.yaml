format: aaf-muc-schema
version: 1
name: Accidents
message_label: REPORT
template_label: ACCIDENT
modifiers: [A, THE]
align:
  all: [kind]
  any: [vehicle]
slots:
  - name: kind
    label: KIND
    kind: set
    values:
      - CRASH: [COLLISION, ROLLOVER]
      - FIRE
  - {name: vehicle, label: VEHICLE, kind: string, group: vehicles}
  - {name: injured, label: INJURED, kind: number, group: vehicles, refers_to: [vehicle]}
  - {name: place, label: PLACE, kind: location}
  - {name: day, label: DAY, kind: date}
