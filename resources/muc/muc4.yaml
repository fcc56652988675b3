# The template of MUC-4 (1992), with the vocabularies of its official scorer.
format: aaf-muc-schema
version: 1
name: MUC-4

align:
  all: [inc-type]
  any: [perp-ind-id, perp-org-id, phys-tgt-id, phys-tgt-type, hum-tgt-name, hum-tgt-desc,
        hum-tgt-type]

modifiers: [A, AN, THE, THIS, THAT, THESE, THOSE, OF,
  ALL, ANOTHER, ANY, CERTAIN, FEW, MANY, MORE, MOST, OTHER, SEVERAL, SOME,
  ONE, TWO, THREE, FOUR, FIVE, SIX, SEVEN, EIGHT, NINE, TEN, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]

# As in the official scorer, a modifier also comes off the end of a longer word, and out of dates:
# 12 JAN 90 and 13 JAN 90 both become 1JAN 90, and count as equal. Official figures depend on it.
loose_modifiers: true

slots:
  - name: inc-date
    label: "INCIDENT: DATE"
    kind: date
    group: inc-total

  - name: inc-loc
    label: "INCIDENT: LOCATION"
    kind: location
    group: inc-total

  - name: inc-type
    label: "INCIDENT: TYPE"
    kind: set
    group: inc-total
    values:
      - ATTACK: [ARSON, BOMBING, FORCED WORK STOPPAGE, HIJACKING, KIDNAPPING, ROBBERY]

  - name: inc-stage
    label: "INCIDENT: STAGE OF EXECUTION"
    kind: set
    group: inc-total
    values: [ACCOMPLISHED, ATTEMPTED, THREATENED]

  - name: inc-instr-id
    label: "INCIDENT: INSTRUMENT ID"
    kind: string
    group: inc-total

  - name: inc-instr-type
    label: "INCIDENT: INSTRUMENT TYPE"
    kind: set
    group: inc-total
    refers_to: [inc-instr-id]
    values:
      - GUN: [HANDGUN, MACHINE GUN, MORTAR, RIFLE]
      - EXPLOSIVE:
          - BOMB: [AERIAL BOMB, DYNAMITE, MINE, VEHICLE BOMB]
          - GRENADE
          - MOLOTOV COCKTAIL
      - PROJECTILE: [MISSILE, ROCKET]
      - CUTTING DEVICE
      - FIRE
      - STONE
      - TORTURE

  - name: perp-inc-cat
    label: "PERP: INCIDENT CATEGORY"
    kind: set
    group: perp-total
    values: [STATE-SPONSORED VIOLENCE, TERRORIST ACT]

  - name: perp-ind-id
    label: "PERP: INDIVIDUAL ID"
    kind: string
    group: perp-total

  - name: perp-org-id
    label: "PERP: ORGANIZATION ID"
    kind: string
    group: perp-total
    refers_to: [perp-ind-id]

  - name: perp-org-conf
    label: "PERP: ORGANIZATION CONFIDENCE"
    kind: set
    group: perp-total
    refers_to: [perp-org-id]
    values:
      - SUSPECTED OR ACCUSED: [SUSPECTED OR ACCUSED BY AUTHORITIES]
      - ACQUITTED
      - CLAIMED OR ADMITTED
      - POSSIBLE
      - REPORTED AS FACT

  - name: phys-tgt-id
    label: "PHYS TGT: ID"
    kind: string
    group: phys-tgt-total

  - name: phys-tgt-type
    label: "PHYS TGT: TYPE"
    kind: set
    group: phys-tgt-total
    refers_to: [phys-tgt-id]
    values:
      - POLITICAL FIGURE OFFICE OR RESIDENCE: [GOVERNMENT OFFICE OR RESIDENCE]
      - CIVILIAN RESIDENCE
      - COMMERCIAL
      - COMMUNICATIONS
      - DIPLOMAT OFFICE OR RESIDENCE
      - ENERGY
      - FINANCIAL
      - LAW ENFORCEMENT FACILITY
      - ORGANIZATION OFFICE
      - TRANSPORT VEHICLE
      - TRANSPORTATION FACILITY
      - TRANSPORTATION ROUTE
      - WATER
      - OTHER

  - name: phys-tgt-num
    label: "PHYS TGT: NUMBER"
    kind: number
    group: phys-tgt-total
    refers_to: [phys-tgt-id]

  - name: phys-tgt-nation
    label: "PHYS TGT: FOREIGN NATION"
    kind: set
    group: phys-tgt-total
    refers_to: [phys-tgt-id]
    values: &nations [
      AFGHANISTAN, ALBANIA, ANGOLA, ARGENTINA, AUSTRALIA, AUSTRIA, BAHAMAS, BANGLADESH, BARBADOS,
      BELGIUM, BELIZE, BOLIVIA, BRAZIL, BULGARIA, CAICOS ISLANDS, CANADA, CHILE, COLOMBIA,
      COSTA RICA, CUBA, CZECHOSLOVAKIA, DEMOCRATIC PEOPLES REP OF KOREA, DENMARK,
      DOMINICAN REPUBLIC, EAST GERMANY, ECUADOR, EGYPT, EL SALVADOR, FINLAND, FRANCE, GRENADA,
      GUATEMALA, HAITI, HONDURAS, HUNGARY, IRAN, IRAQ, ISRAEL, ITALY, JAMAICA, JAPAN, LEBANON,
      LIBYA, LUXEMBOURG, MALTA, MEXICO, MOROCCO, NETHERLANDS, NICARAGUA, NIGERIA, NORWAY,
      PAKISTAN, PANAMA, PARAGUAY, PEOPLES REP OF CHINA, PERU, PHILIPPINES, POLAND,
      REPUBLIC OF CHINA, REPUBLIC OF KOREA, REPUBLIC OF SOUTH AFRICA, ROMANIA, SPAIN, SWEDEN,
      SWITZERLAND, TRINIDAD AND TOBAGO, TURKS ISLANDS, UNITED KINGDOM, UNITED STATES, URUGUAY,
      USSR, VATICAN CITY, VENEZUELA, VIETNAM, WEST GERMANY, YUGOSLAVIA]

  - name: phys-tgt-effect
    label: "PHYS TGT: EFFECT OF INCIDENT"
    kind: set
    group: phys-tgt-total
    refers_to: [phys-tgt-id]
    values:
      - DESTROYED: [SOME DAMAGE]
      - NO DAMAGE
      - MONEY TAKEN FROM TARGET
      - PROPERTY TAKEN FROM TARGET
      - TARGET TAKEN

  - name: phys-tgt-total-num
    label: "PHYS TGT: TOTAL NUMBER"
    kind: number
    group: phys-tgt-total

  - name: hum-tgt-name
    label: "HUM TGT: NAME"
    kind: string
    group: hum-tgt-total

  - name: hum-tgt-desc
    label: "HUM TGT: DESCRIPTION"
    kind: string
    group: hum-tgt-total
    refers_to: [hum-tgt-name]

  - name: hum-tgt-type
    label: "HUM TGT: TYPE"
    kind: set
    group: hum-tgt-total
    refers_to: [hum-tgt-name, hum-tgt-desc]
    values:
      - POLITICAL FIGURE:
          - GOVERNMENT OFFICIAL: [FORMER GOVERNMENT OFFICIAL]
      - ACTIVE MILITARY: [FORMER ACTIVE MILITARY]
      - CIVILIAN
      - DIPLOMAT
      - LAW ENFORCEMENT
      - LEGAL OR JUDICIAL
      - SECURITY GUARD

  - name: hum-tgt-num
    label: "HUM TGT: NUMBER"
    kind: number
    group: hum-tgt-total
    refers_to: [hum-tgt-name, hum-tgt-desc]

  - name: hum-tgt-nation
    label: "HUM TGT: FOREIGN NATION"
    kind: set
    group: hum-tgt-total
    refers_to: [hum-tgt-name, hum-tgt-desc]
    values: *nations

  - name: hum-tgt-effect
    label: "HUM TGT: EFFECT OF INCIDENT"
    kind: set
    group: hum-tgt-total
    refers_to: [hum-tgt-name, hum-tgt-desc]
    values:
      - NO INJURY:
          - NO DEATH: [NO INJURY OR DEATH]
      - DEATH
      - INJURY
      - ESCAPED
      - REGAINED FREEDOM
      - RESIGNATION
      - NO RESIGNATION

  - name: hum-tgt-total-num
    label: "HUM TGT: TOTAL NUMBER"
    kind: number
    group: hum-tgt-total
