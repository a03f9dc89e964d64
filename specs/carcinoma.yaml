# Seven pathologists rated the same 118 slides; data/README.md has the credit.
# Their agreement is too weak for the theorems, but the covariance test shows that
# causes shared by only three raters at a time cannot produce it.
title: Do the raters respond to one thing?
observed: [A, B, C, D, E, F, G]
data:
  file: data/carcinoma.csv
hypotheses:
  every-three:
    latent: [
      ABC, ABD, ABE, ABF, ABG, ACD, ACE, ACF, ACG, ADE, ADF, ADG,
      AEF, AEG, AFG, BCD, BCE, BCF, BCG, BDE, BDF, BDG, BEF, BEG,
      BFG, CDE, CDF, CDG, CEF, CEG, CFG, DEF, DEG, DFG, EFG]
    dag: |
      ABC -> {A B C}; ABD -> {A B D}; ABE -> {A B E}; ABF -> {A B F}; ABG -> {A B G}
      ACD -> {A C D}; ACE -> {A C E}; ACF -> {A C F}; ACG -> {A C G}; ADE -> {A D E}
      ADF -> {A D F}; ADG -> {A D G}; AEF -> {A E F}; AEG -> {A E G}; AFG -> {A F G}
      BCD -> {B C D}; BCE -> {B C E}; BCF -> {B C F}; BCG -> {B C G}; BDE -> {B D E}
      BDF -> {B D F}; BDG -> {B D G}; BEF -> {B E F}; BEG -> {B E G}; BFG -> {B F G}
      CDE -> {C D E}; CDF -> {C D F}; CDG -> {C D G}; CEF -> {C E F}; CEG -> {C E G}
      CFG -> {C F G}; DEF -> {D E F}; DEG -> {D E G}; DFG -> {D F G}; EFG -> {E F G}
    expect: rejected
  one-cause:
    latent: [Slide]
    dag: Slide -> {A B C D E F G}
    expect: plausible
