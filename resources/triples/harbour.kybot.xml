<?xml version="1.0" encoding="UTF-8"?>
<kybotOut>
  <doc shortname="harbour">
    <event eid="e1" target="t4" lemma="damage" rank="0.8" profile_id="verb">
      <dateInfo lemma="March"><span id="t9"/></dateInfo>
    </event>
    <role rid="r1" event="e1" target="t3" lemma="storm" rtype="Kyoto#done-by" rank="0.7" profile_id="subject_verb"/>
    <role rid="r2" event="e1" target="t7" lemma="pier" rtype="Kyoto#patient" rank="0.9" profile_id="verb_object"/>
    <event eid="e2" target="t11" lemma="repair" rank="0.6" profile_id="verb"/>
    <role rid="r3" event="e2" target="t10" lemma="volunteer" rtype="Kyoto#done-by" rank="1.0" profile_id="subject_verb"/>
    <role rid="r4" event="e2" target="t13" lemma="plank" rtype="Kyoto#patient" rank="0.5" profile_id="verb_object"/>
    <role rid="r5" event="e2" target="t16" lemma="nail" rtype="Kyoto#instrument" rank="0.6" profile_id="verb_preposition"/>
    <role rid="r6" event="e2" target="t16" lemma="nail" rtype="Kyoto#patient" rank="0.2" profile_id="verb_preposition"/>
    <event eid="e3" target="t19" lemma="move" rank="0.5" profile_id="verb"/>
    <role rid="r7" event="e3" target="t18mw" lemma="harbour master" rtype="Kyoto#done-by" rank="1.0" profile_id="subject_verb"/>
    <role rid="r8" event="e3" target="t21" lemma="boat" rtype="Kyoto#participant" rank="0.8" profile_id="verb_object"/>
    <role rid="r9" event="e3" target="t25" lemma="basin" rtype="Kyoto#source-of" rank="0.4" profile_id="verb_preposition"/>
    <event eid="e4" target="t19" lemma="move" rank="0.1" profile_id="verb"/>
    <role rid="r10" event="e4" target="t21" lemma="boat" rtype="Kyoto#done-by" rank="0.8" profile_id="verb_object"/>
    <event eid="e5" target="t27" lemma="block" rank="0.7" profile_id="verb">
      <place lemma="Westhaven"><span id="t31"/></place>
    </event>
    <role rid="r11" event="e5" target="t26" lemma="silt" rtype="Kyoto#patient" rank="1.0" profile_id="subject_verb"/>
    <role rid="r12" event="e5" target="t29" lemma="channel" rtype="Kyoto#patient" rank="0.3" profile_id="verb_object"/>
    <event eid="e6" target="t34" lemma="lift" rank="0.4" profile_id="verb"/>
    <role rid="r13" event="e6" target="t35" lemma="mud" rtype="Kyoto#patient" rank="0.9" profile_id="verb_object"/>
    <event eid="e7" target="t41" lemma="serve" rank="0.6" profile_id="verb"/>
    <role rid="r14" event="e7" target="t40" lemma="café" rtype="Kyoto#done-by" rank="1.0" profile_id="subject_verb"/>
    <role rid="r15" event="e7" target="t43" lemma="soup" rtype="Kyoto#patient" rank="0.8" profile_id="verb_object"/>
  </doc>
</kybotOut>
