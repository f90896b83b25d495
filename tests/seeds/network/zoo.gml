# A comment
Creator "a [test]"
graph [
  node [ id "a" label "same" graphics [ x 0 y 0 ] ]
  node [ id "b" label "same" ] node [ id "c" ]
  edge [ source "a" target "b" LinkSpeedRaw 1000.0 ] edge [ source "a" target "b" LinkSpeedRaw 3e3 ]
  edge [ source "b" target "c" ]
]