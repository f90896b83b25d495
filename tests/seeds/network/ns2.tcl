$ns_ at 30.0 "$node_(1) setdest 0 0 10"
$ns_ at 10.0 "$node_(1) setdest -400 0 10"
$god_ set-dist 0 1 1
# $ns_ at 5.0 "$node_(0) setdest 999 0 99"
$node_(0) set X_ 0
$node_(0) set Y_ 0
$node_(1) set Y_ 0
$node_(1) set X_ 0
$node_(1) set Z_ 0
