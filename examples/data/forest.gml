graph [
  node [
    id 0
    label "t000"
    height 18.4
    species "oak"
  ]
  node [
    id 1
    label "t001"
    height 20.6
    species "pine"
  ]
  node [
    id 2
    label "t002"
    height 25.9
    species "birch"
  ]
  node [
    id 3
    label "t003"
    height 18.3
    species "oak"
  ]
  node [
    id 4
    label "t004"
    height 19.4
    species "pine"
  ]
  node [
    id 5
    label "t005"
    height 25.1
    species "birch"
  ]
  node [
    id 6
    label "t006"
    height 21.9
    species "oak"
  ]
  node [
    id 7
    label "t007"
    height 23.8
    species "pine"
  ]
  node [
    id 8
    label "t008"
    height 21.9
    species "birch"
  ]
  node [
    id 9
    label "t009"
    height 14.2
  ]
  node [
    id 10
    label "t010"
    height 19.1
    species "pine"
  ]
  node [
    id 11
    label "t011"
    height 24.1
    species "birch"
  ]
  node [
    id 12
    label "t012"
    height 11.0
    species "oak"
  ]
  node [
    id 13
    label "t013"
    height 20.3
    species "pine"
  ]
  node [
    id 14
    label "t014"
    height 20.2
    species "birch"
  ]
  node [
    id 15
    label "t015"
    height 15.8
    species "oak"
  ]
  node [
    id 16
    label "t016"
    height 19.4
    species "pine"
  ]
  node [
    id 17
    label "t017"
    height 23.0
    species "birch"
  ]
  node [
    id 18
    label "t018"
    height 19.2
    species "oak"
  ]
  node [
    id 19
    label "t019"
    height 24.1
  ]
  node [
    id 20
    label "t020"
    height 23.6
    species "birch"
  ]
  node [
    id 21
    label "t021"
    height 22.1
    species "oak"
  ]
  node [
    id 22
    label "t022"
    height 19.0
    species "pine"
  ]
  node [
    id 23
    label "t023"
    height 25.0
    species "birch"
  ]
  node [
    id 24
    label "t024"
    height 20.7
    species "oak"
  ]
  node [
    id 25
    label "t025"
    height 21.3
    species "pine"
  ]
  node [
    id 26
    label "t026"
    height 21.8
    species "birch"
  ]
  node [
    id 27
    label "t027"
    height 15.2
    species "oak"
  ]
  node [
    id 28
    label "t028"
    height 19.6
    species "pine"
  ]
  node [
    id 29
    label "t029"
    height 24.7
  ]
  node [
    id 30
    label "t030"
    height 15.0
    species "oak"
  ]
  node [
    id 31
    label "t031"
    height 20.4
    species "pine"
  ]
  node [
    id 32
    label "t032"
    height 23.5
    species "birch"
  ]
  node [
    id 33
    label "t033"
    height 19.6
    species "oak"
  ]
  node [
    id 34
    label "t034"
    height 21.6
    species "pine"
  ]
  node [
    id 35
    label "t035"
    height 25.1
    species "birch"
  ]
  node [
    id 36
    label "t036"
    height 16.0
    species "oak"
  ]
  node [
    id 37
    label "t037"
    height 20.6
    species "pine"
  ]
  node [
    id 38
    label "t038"
    height 26.3
    species "birch"
  ]
  node [
    id 39
    label "t039"
    height 22.5
  ]
  node [
    id 40
    label "t040"
    height 17.2
    species "pine"
  ]
  node [
    id 41
    label "t041"
    height 28.5
    species "birch"
  ]
  node [
    id 42
    label "t042"
    height 22.0
    species "oak"
  ]
  node [
    id 43
    label "t043"
    height 23.3
    species "pine"
  ]
  node [
    id 44
    label "t044"
    height 24.8
    species "birch"
  ]
  node [
    id 45
    label "t045"
    height 17.1
    species "oak"
  ]
  node [
    id 46
    label "t046"
    height 25.4
    species "pine"
  ]
  node [
    id 47
    label "t047"
    height 29.9
    species "birch"
  ]
  node [
    id 48
    label "t048"
    height 23.4
    species "oak"
  ]
  node [
    id 49
    label "t049"
    height 25.0
  ]
  node [
    id 50
    label "t050"
    height 25.1
    species "birch"
  ]
  node [
    id 51
    label "t051"
    height 14.4
    species "oak"
  ]
  node [
    id 52
    label "t052"
    height 21.0
    species "pine"
  ]
  node [
    id 53
    label "t053"
    height 26.0
    species "birch"
  ]
  node [
    id 54
    label "t054"
    height 14.1
    species "oak"
  ]
  node [
    id 55
    label "t055"
    height 22.2
    species "pine"
  ]
  node [
    id 56
    label "t056"
    height 25.3
    species "birch"
  ]
  node [
    id 57
    label "t057"
    height 20.1
    species "oak"
  ]
  node [
    id 58
    label "t058"
    height 17.5
    species "pine"
  ]
  node [
    id 59
    label "t059"
    height 22.0
  ]
  node [
    id 60
    label "t060"
    height 16.7
    species "oak"
  ]
  node [
    id 61
    label "t061"
    height 17.5
    species "pine"
  ]
  node [
    id 62
    label "t062"
    height 29.2
    species "birch"
  ]
  node [
    id 63
    label "t063"
    height 16.5
    species "oak"
  ]
  node [
    id 64
    label "t064"
    height 22.0
    species "pine"
  ]
  node [
    id 65
    label "t065"
    height 23.2
    species "birch"
  ]
  node [
    id 66
    label "t066"
    height 22.7
    species "oak"
  ]
  node [
    id 67
    label "t067"
    height 25.0
    species "pine"
  ]
  node [
    id 68
    label "t068"
    height 25.9
    species "birch"
  ]
  node [
    id 69
    label "t069"
    height 11.4
  ]
  node [
    id 70
    label "t070"
    height 21.2
    species "pine"
  ]
  node [
    id 71
    label "t071"
    height 26.0
    species "birch"
  ]
  node [
    id 72
    label "t072"
    height 21.0
    species "oak"
  ]
  node [
    id 73
    label "t073"
    height 19.1
    species "pine"
  ]
  node [
    id 74
    label "t074"
    height 29.5
    species "birch"
  ]
  node [
    id 75
    label "t075"
    height 14.0
    species "oak"
  ]
  node [
    id 76
    label "t076"
    height 19.0
    species "pine"
  ]
  node [
    id 77
    label "t077"
    height 26.8
    species "birch"
  ]
  node [
    id 78
    label "t078"
    height 18.2
    species "oak"
  ]
  node [
    id 79
    label "t079"
    height 27.0
  ]
  node [
    id 80
    label "t080"
    height 24.6
    species "birch"
  ]
  node [
    id 81
    label "t081"
    height 16.1
    species "oak"
  ]
  node [
    id 82
    label "t082"
    height 19.9
    species "pine"
  ]
  node [
    id 83
    label "t083"
    height 20.7
    species "birch"
  ]
  node [
    id 84
    label "t084"
    height 14.2
    species "oak"
  ]
  node [
    id 85
    label "t085"
    height 22.9
    species "pine"
  ]
  node [
    id 86
    label "t086"
    height 25.7
    species "birch"
  ]
  node [
    id 87
    label "t087"
    height 21.9
    species "oak"
  ]
  node [
    id 88
    label "t088"
    height 18.8
    species "pine"
  ]
  node [
    id 89
    label "t089"
    height 29.1
  ]
  node [
    id 90
    label "t090"
    height 17.1
    species "oak"
  ]
  node [
    id 91
    label "t091"
    height 25.7
    species "pine"
  ]
  node [
    id 92
    label "t092"
    height 22.7
    species "birch"
  ]
  node [
    id 93
    label "t093"
    height 15.8
    species "oak"
  ]
  node [
    id 94
    label "t094"
    height 21.8
    species "pine"
  ]
  node [
    id 95
    label "t095"
    height 27.1
    species "birch"
  ]
  node [
    id 96
    label "t096"
    height 18.5
    species "oak"
  ]
  node [
    id 97
    label "t097"
    height 19.2
    species "pine"
  ]
  node [
    id 98
    label "t098"
    height 20.0
    species "birch"
  ]
  node [
    id 99
    label "t099"
    height 13.8
  ]
  node [
    id 100
    label "t100"
    height 22.5
    species "pine"
  ]
  node [
    id 101
    label "t101"
    height 27.0
    species "birch"
  ]
  node [
    id 102
    label "t102"
    height 17.5
    species "oak"
  ]
  node [
    id 103
    label "t103"
    height 17.8
    species "pine"
  ]
  node [
    id 104
    label "t104"
    height 26.6
    species "birch"
  ]
  node [
    id 105
    label "t105"
    height 14.2
    species "oak"
  ]
  node [
    id 106
    label "t106"
    height 18.9
    species "pine"
  ]
  node [
    id 107
    label "t107"
    height 25.9
    species "birch"
  ]
  node [
    id 108
    label "t108"
    height 11.2
    species "oak"
  ]
  node [
    id 109
    label "t109"
    height 22.2
  ]
  node [
    id 110
    label "t110"
    height 22.3
    species "birch"
  ]
  node [
    id 111
    label "t111"
    height 18.3
    species "oak"
  ]
  node [
    id 112
    label "t112"
    height 20.8
    species "pine"
  ]
  node [
    id 113
    label "t113"
    height 24.6
    species "birch"
  ]
  node [
    id 114
    label "t114"
    height 20.1
    species "oak"
  ]
  node [
    id 115
    label "t115"
    height 18.7
    species "pine"
  ]
  node [
    id 116
    label "t116"
    height 28.3
    species "birch"
  ]
  node [
    id 117
    label "t117"
    height 20.2
    species "oak"
  ]
  node [
    id 118
    label "t118"
    height 23.5
    species "pine"
  ]
  node [
    id 119
    label "t119"
    height 27.5
  ]
  edge [
    source 0
    target 6
  ]
  edge [
    source 0
    target 1
  ]
  edge [
    source 0
    target 111
  ]
  edge [
    source 0
    target 117
  ]
  edge [
    source 1
    target 10
  ]
  edge [
    source 1
    target 2
  ]
  edge [
    source 1
    target 112
  ]
  edge [
    source 1
    target 118
  ]
  edge [
    source 2
    target 14
  ]
  edge [
    source 2
    target 3
  ]
  edge [
    source 2
    target 11
  ]
  edge [
    source 2
    target 116
  ]
  edge [
    source 2
    target 119
  ]
  edge [
    source 3
    target 6
  ]
  edge [
    source 3
    target 15
  ]
  edge [
    source 3
    target 111
  ]
  edge [
    source 3
    target 114
  ]
  edge [
    source 4
    target 10
  ]
  edge [
    source 4
    target 13
  ]
  edge [
    source 4
    target 112
  ]
  edge [
    source 5
    target 11
  ]
  edge [
    source 5
    target 14
  ]
  edge [
    source 5
    target 6
  ]
  edge [
    source 5
    target 116
  ]
  edge [
    source 5
    target 119
  ]
  edge [
    source 6
    target 15
  ]
  edge [
    source 6
    target 12
  ]
  edge [
    source 6
    target 114
  ]
  edge [
    source 7
    target 13
  ]
  edge [
    source 7
    target 10
  ]
  edge [
    source 7
    target 8
  ]
  edge [
    source 8
    target 14
  ]
  edge [
    source 8
    target 20
  ]
  edge [
    source 8
    target 9
  ]
  edge [
    source 9
    target 15
  ]
  edge [
    source 9
    target 10
  ]
  edge [
    source 9
    target 117
  ]
  edge [
    source 10
    target 16
  ]
  edge [
    source 10
    target 19
  ]
  edge [
    source 10
    target 118
  ]
  edge [
    source 11
    target 23
  ]
  edge [
    source 11
    target 17
  ]
  edge [
    source 11
    target 119
  ]
  edge [
    source 12
    target 24
  ]
  edge [
    source 12
    target 15
  ]
  edge [
    source 12
    target 21
  ]
  edge [
    source 13
    target 14
  ]
  edge [
    source 13
    target 16
  ]
  edge [
    source 13
    target 22
  ]
  edge [
    source 14
    target 20
  ]
  edge [
    source 14
    target 15
  ]
  edge [
    source 14
    target 23
  ]
  edge [
    source 15
    target 21
  ]
  edge [
    source 15
    target 27
  ]
  edge [
    source 15
    target 24
  ]
  edge [
    source 16
    target 28
  ]
  edge [
    source 16
    target 17
  ]
  edge [
    source 17
    target 18
  ]
  edge [
    source 17
    target 23
  ]
  edge [
    source 18
    target 24
  ]
  edge [
    source 18
    target 27
  ]
  edge [
    source 18
    target 21
  ]
  edge [
    source 19
    target 20
  ]
  edge [
    source 19
    target 28
  ]
  edge [
    source 19
    target 22
  ]
  edge [
    source 20
    target 32
  ]
  edge [
    source 20
    target 21
  ]
  edge [
    source 20
    target 29
  ]
  edge [
    source 21
    target 30
  ]
  edge [
    source 21
    target 24
  ]
  edge [
    source 21
    target 22
  ]
  edge [
    source 22
    target 25
  ]
  edge [
    source 22
    target 34
  ]
  edge [
    source 23
    target 35
  ]
  edge [
    source 23
    target 26
  ]
  edge [
    source 23
    target 29
  ]
  edge [
    source 24
    target 30
  ]
  edge [
    source 24
    target 36
  ]
  edge [
    source 24
    target 25
  ]
  edge [
    source 25
    target 34
  ]
  edge [
    source 25
    target 37
  ]
  edge [
    source 26
    target 29
  ]
  edge [
    source 26
    target 27
  ]
  edge [
    source 26
    target 32
  ]
  edge [
    source 27
    target 28
  ]
  edge [
    source 28
    target 31
  ]
  edge [
    source 28
    target 40
  ]
  edge [
    source 28
    target 37
  ]
  edge [
    source 29
    target 38
  ]
  edge [
    source 29
    target 41
  ]
  edge [
    source 29
    target 35
  ]
  edge [
    source 30
    target 31
  ]
  edge [
    source 30
    target 33
  ]
  edge [
    source 31
    target 40
  ]
  edge [
    source 31
    target 34
  ]
  edge [
    source 32
    target 33
  ]
  edge [
    source 32
    target 41
  ]
  edge [
    source 33
    target 39
  ]
  edge [
    source 33
    target 42
  ]
  edge [
    source 34
    target 43
  ]
  edge [
    source 34
    target 37
  ]
  edge [
    source 35
    target 36
  ]
  edge [
    source 35
    target 41
  ]
  edge [
    source 36
    target 39
  ]
  edge [
    source 36
    target 37
  ]
  edge [
    source 36
    target 45
  ]
  edge [
    source 37
    target 49
  ]
  edge [
    source 37
    target 43
  ]
  edge [
    source 38
    target 44
  ]
  edge [
    source 38
    target 50
  ]
  edge [
    source 39
    target 40
  ]
  edge [
    source 39
    target 42
  ]
  edge [
    source 39
    target 51
  ]
  edge [
    source 40
    target 41
  ]
  edge [
    source 40
    target 52
  ]
  edge [
    source 40
    target 49
  ]
  edge [
    source 41
    target 47
  ]
  edge [
    source 41
    target 53
  ]
  edge [
    source 42
    target 48
  ]
  edge [
    source 42
    target 51
  ]
  edge [
    source 43
    target 52
  ]
  edge [
    source 43
    target 49
  ]
  edge [
    source 43
    target 55
  ]
  edge [
    source 44
    target 56
  ]
  edge [
    source 44
    target 45
  ]
  edge [
    source 44
    target 50
  ]
  edge [
    source 45
    target 57
  ]
  edge [
    source 45
    target 46
  ]
  edge [
    source 45
    target 48
  ]
  edge [
    source 46
    target 52
  ]
  edge [
    source 46
    target 49
  ]
  edge [
    source 46
    target 55
  ]
  edge [
    source 47
    target 59
  ]
  edge [
    source 47
    target 50
  ]
  edge [
    source 47
    target 56
  ]
  edge [
    source 48
    target 49
  ]
  edge [
    source 48
    target 54
  ]
  edge [
    source 49
    target 55
  ]
  edge [
    source 49
    target 50
  ]
  edge [
    source 49
    target 61
  ]
  edge [
    source 50
    target 62
  ]
  edge [
    source 50
    target 51
  ]
  edge [
    source 51
    target 60
  ]
  edge [
    source 51
    target 54
  ]
  edge [
    source 52
    target 64
  ]
  edge [
    source 52
    target 61
  ]
  edge [
    source 53
    target 56
  ]
  edge [
    source 53
    target 62
  ]
  edge [
    source 54
    target 63
  ]
  edge [
    source 54
    target 57
  ]
  edge [
    source 54
    target 60
  ]
  edge [
    source 55
    target 58
  ]
  edge [
    source 55
    target 64
  ]
  edge [
    source 55
    target 61
  ]
  edge [
    source 56
    target 62
  ]
  edge [
    source 57
    target 58
  ]
  edge [
    source 57
    target 69
  ]
  edge [
    source 57
    target 63
  ]
  edge [
    source 58
    target 59
  ]
  edge [
    source 58
    target 64
  ]
  edge [
    source 59
    target 68
  ]
  edge [
    source 59
    target 62
  ]
  edge [
    source 59
    target 71
  ]
  edge [
    source 60
    target 61
  ]
  edge [
    source 60
    target 63
  ]
  edge [
    source 61
    target 70
  ]
  edge [
    source 61
    target 64
  ]
  edge [
    source 61
    target 73
  ]
  edge [
    source 62
    target 63
  ]
  edge [
    source 62
    target 74
  ]
  edge [
    source 63
    target 75
  ]
  edge [
    source 63
    target 64
  ]
  edge [
    source 63
    target 69
  ]
  edge [
    source 64
    target 67
  ]
  edge [
    source 64
    target 76
  ]
  edge [
    source 64
    target 73
  ]
  edge [
    source 65
    target 77
  ]
  edge [
    source 65
    target 71
  ]
  edge [
    source 66
    target 72
  ]
  edge [
    source 66
    target 75
  ]
  edge [
    source 67
    target 79
  ]
  edge [
    source 67
    target 68
  ]
  edge [
    source 67
    target 73
  ]
  edge [
    source 68
    target 71
  ]
  edge [
    source 68
    target 80
  ]
  edge [
    source 68
    target 69
  ]
  edge [
    source 69
    target 78
  ]
  edge [
    source 69
    target 81
  ]
  edge [
    source 69
    target 72
  ]
  edge [
    source 70
    target 73
  ]
  edge [
    source 70
    target 79
  ]
  edge [
    source 70
    target 76
  ]
  edge [
    source 71
    target 77
  ]
  edge [
    source 71
    target 83
  ]
  edge [
    source 71
    target 72
  ]
  edge [
    source 72
    target 75
  ]
  edge [
    source 72
    target 84
  ]
  edge [
    source 73
    target 74
  ]
  edge [
    source 73
    target 79
  ]
  edge [
    source 74
    target 75
  ]
  edge [
    source 74
    target 80
  ]
  edge [
    source 74
    target 83
  ]
  edge [
    source 75
    target 81
  ]
  edge [
    source 75
    target 78
  ]
  edge [
    source 76
    target 88
  ]
  edge [
    source 76
    target 77
  ]
  edge [
    source 76
    target 79
  ]
  edge [
    source 77
    target 89
  ]
  edge [
    source 77
    target 80
  ]
  edge [
    source 77
    target 86
  ]
  edge [
    source 78
    target 81
  ]
  edge [
    source 78
    target 90
  ]
  edge [
    source 78
    target 84
  ]
  edge [
    source 79
    target 91
  ]
  edge [
    source 79
    target 88
  ]
  edge [
    source 79
    target 85
  ]
  edge [
    source 80
    target 86
  ]
  edge [
    source 80
    target 81
  ]
  edge [
    source 81
    target 90
  ]
  edge [
    source 81
    target 87
  ]
  edge [
    source 82
    target 83
  ]
  edge [
    source 82
    target 94
  ]
  edge [
    source 82
    target 91
  ]
  edge [
    source 83
    target 89
  ]
  edge [
    source 83
    target 86
  ]
  edge [
    source 83
    target 95
  ]
  edge [
    source 84
    target 90
  ]
  edge [
    source 84
    target 96
  ]
  edge [
    source 84
    target 87
  ]
  edge [
    source 85
    target 88
  ]
  edge [
    source 85
    target 97
  ]
  edge [
    source 85
    target 86
  ]
  edge [
    source 86
    target 89
  ]
  edge [
    source 86
    target 95
  ]
  edge [
    source 87
    target 96
  ]
  edge [
    source 87
    target 93
  ]
  edge [
    source 88
    target 97
  ]
  edge [
    source 88
    target 94
  ]
  edge [
    source 89
    target 90
  ]
  edge [
    source 89
    target 92
  ]
  edge [
    source 89
    target 98
  ]
  edge [
    source 90
    target 93
  ]
  edge [
    source 90
    target 102
  ]
  edge [
    source 91
    target 92
  ]
  edge [
    source 91
    target 103
  ]
  edge [
    source 92
    target 93
  ]
  edge [
    source 92
    target 98
  ]
  edge [
    source 92
    target 95
  ]
  edge [
    source 93
    target 99
  ]
  edge [
    source 93
    target 102
  ]
  edge [
    source 93
    target 105
  ]
  edge [
    source 94
    target 106
  ]
  edge [
    source 94
    target 95
  ]
  edge [
    source 95
    target 104
  ]
  edge [
    source 95
    target 98
  ]
  edge [
    source 96
    target 102
  ]
  edge [
    source 96
    target 97
  ]
  edge [
    source 96
    target 108
  ]
  edge [
    source 97
    target 106
  ]
  edge [
    source 97
    target 100
  ]
  edge [
    source 98
    target 107
  ]
  edge [
    source 98
    target 101
  ]
  edge [
    source 99
    target 111
  ]
  edge [
    source 99
    target 102
  ]
  edge [
    source 99
    target 100
  ]
  edge [
    source 100
    target 103
  ]
  edge [
    source 100
    target 106
  ]
  edge [
    source 101
    target 102
  ]
  edge [
    source 101
    target 110
  ]
  edge [
    source 102
    target 111
  ]
  edge [
    source 102
    target 114
  ]
  edge [
    source 102
    target 103
  ]
  edge [
    source 103
    target 112
  ]
  edge [
    source 103
    target 104
  ]
  edge [
    source 103
    target 109
  ]
  edge [
    source 104
    target 113
  ]
  edge [
    source 104
    target 107
  ]
  edge [
    source 105
    target 111
  ]
  edge [
    source 105
    target 106
  ]
  edge [
    source 106
    target 107
  ]
  edge [
    source 106
    target 115
  ]
  edge [
    source 106
    target 112
  ]
  edge [
    source 107
    target 116
  ]
  edge [
    source 107
    target 119
  ]
  edge [
    source 108
    target 117
  ]
  edge [
    source 108
    target 111
  ]
  edge [
    source 109
    target 110
  ]
  edge [
    source 109
    target 118
  ]
  edge [
    source 109
    target 112
  ]
  edge [
    source 110
    target 111
  ]
  edge [
    source 110
    target 116
  ]
  edge [
    source 110
    target 119
  ]
  edge [
    source 111
    target 114
  ]
  edge [
    source 112
    target 113
  ]
  edge [
    source 113
    target 114
  ]
  edge [
    source 113
    target 116
  ]
  edge [
    source 113
    target 119
  ]
  edge [
    source 115
    target 116
  ]
  edge [
    source 115
    target 118
  ]
  edge [
    source 116
    target 117
  ]
]
