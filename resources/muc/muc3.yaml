# The template of MUC-3 (1991). Its scorer's configuration is not available, so the sets have no
# size, and so no fallout, and the modifiers are those of MUC-4.
format: aaf-muc-schema
version: 1
name: MUC-3
report: muc3
message_label: MSG ID
template_label: TEMPLATE ID

# Official MUC-3 reports count wrong incident types in matched templates, so the type is one way
# to align, and not a condition.
align:
  any: [incident-type, indiv-perps, org-perps, phys-target-ids, phys-target-types,
        human-target-ids, human-target-types]

modifiers: [A, AN, THE, THIS, THAT, THESE, THOSE, OF,
  ALL, ANOTHER, ANY, CERTAIN, FEW, MANY, MORE, MOST, OTHER, SEVERAL, SOME,
  ONE, TWO, THREE, FOUR, FIVE, SIX, SEVEN, EIGHT, NINE, TEN, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]

slots:
  - {name: incident-date, label: INCIDENT DATE, kind: date}
  - name: incident-type
    label: INCIDENT TYPE
    kind: set
    complete: false
    values:
      - ATTACK: [ARSON, BOMBING, FORCED WORK STOPPAGE, HIJACKING, KIDNAPPING, MURDER, ROBBERY]
  - {name: category, label: INCIDENT CATEGORY, kind: set}
  - {name: indiv-perps, label: INDIV PERPETRATORS, kind: string}
  - {name: org-perps, label: ORG PERPETRATORS, kind: string}
  - {name: perp-confidence, label: PERP CONFIDENCE, kind: set, refers_to: [indiv-perps, org-perps]}
  - {name: phys-target-ids, label: PHYS TARGET ID, kind: string}
  - {name: phys-target-num, label: PHYS TARGET NUM, kind: number}
  - {name: phys-target-types, label: PHYS TARGET TYPE, kind: set, refers_to: [phys-target-ids]}
  - {name: human-target-ids, label: HUM TARGET ID, kind: string}
  - {name: human-target-num, label: HUM TARGET NUM, kind: number}
  - {name: human-target-types, label: HUM TARGET TYPE, kind: set, refers_to: [human-target-ids]}
  - name: target-nationality
    label: FOREIGN TGT NAT'N
    kind: set
    refers_to: [phys-target-ids, human-target-ids]
  - {name: instrument-types, label: INSTRUMENT TYPE, kind: set}
  - {name: incident-location, label: INCIDENT LOCATION, kind: location}
  - {name: phys-effects, label: PHYS TGT EFFECT, kind: set, refers_to: [phys-target-ids]}
  - {name: human-effects, label: HUM TGT EFFECT, kind: set, refers_to: [human-target-ids]}
