# Two distant labs each pick a setting at random and record an outcome. Neither outcome depends on
# the other lab's setting, so every independence holds. But the outcomes agree, or differ when both
# settings are 1, in 85% of trials. No shared hidden cause can manage over 75% (the CHSH limit).
title: Can a shared hidden cause explain a Bell test?
observed: [alice_setting, bob_setting, alice, bob]
data:
  # Made-up counts, in the proportions that quantum theory predicts.
  counts:
    - [0, 0, down, down, 427]
    - [0, 0, down, up, 73]
    - [0, 0, up, down, 73]
    - [0, 0, up, up, 427]
    - [0, 1, down, down, 427]
    - [0, 1, down, up, 73]
    - [0, 1, up, down, 73]
    - [0, 1, up, up, 427]
    - [1, 0, down, down, 427]
    - [1, 0, down, up, 73]
    - [1, 0, up, down, 73]
    - [1, 0, up, up, 427]
    - [1, 1, down, down, 73]
    - [1, 1, down, up, 427]
    - [1, 1, up, down, 427]
    - [1, 1, up, up, 73]
hypotheses:
  local-causes:
    dag: |
      alice_setting -> alice
      bob_setting -> bob
      alice <-> bob
    expect: rejected
  setting-reaches-bob:
    dag: |
      alice_setting -> {alice bob}
      bob_setting -> bob
      alice <-> bob
    expect: plausible
