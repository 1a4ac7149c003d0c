runnerRegistrationToken: ENC[AES256_GCM,data:JhI32MdLK82BsFx/5s9PSbOmSd0poGMsujg=,iv:7OXH/XsVoj9+tY55cPVUHoOhoMCPeGQq6yHheuTyUT8=,tag:rEFQfioA0bzSxzM8FXUxpA==,type:str]
cache:
    accessKey: ENC[AES256_GCM,data:CymM0bkS9ZDBYQth/wHITVL6,iv:+rbKAIl9NV1n/kn4UAGJTimuwAl9TZAXbKKCWmOOUiU=,tag:8XslW/RED/DWVejSVOUBkA==,type:str]
    port: ENC[AES256_GCM,data:meRIKA==,iv:0Ro4QbTOgoSpwzrdbKWntb3cq1NS0QSmmkGi0eDE1hY=,tag:EL0cRQd/MsOK3udsPiiIGw==,type:int]
    insecure: ENC[AES256_GCM,data:18rPnw==,iv:cqezn8+CU0aX6A0jXs4OE90gCwUb2Js/DA9ZZb932EU=,tag:plRTVKIL8PYlGzeEFx2beg==,type:bool]
    pin: ENC[AES256_GCM,data:pSiU5A==,iv:Eyv5/JXHMTQjAJnLcKSBCm3l6tUMbcVnOyHgkfTA4TM=,tag:HzzaAnjtjYwzgv6JBU39qg==,type:str]
envVars:
    - name: ENC[AES256_GCM,data:PAvSnU3QXUL3FiSGsscD,iv:GUgHKLMTbSsk0kXtZXbrpTikpDGn3hakPQPwJjurqfU=,tag:j4g2QI20PrPgfc/VLFLwjg==,type:str]
      value: ENC[AES256_GCM,data:tcRVofQF5TVDu4+1doGDx8eh2UBa4/w=,iv:BDHFvDYNqbd3VbbxBuvyWOVTTKxaLfM7XiPvxrCZaUg=,tag:7cHA8+wwNLcEz7Rqji+ghA==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBoL2FNYjFzYlVsUER3cjFT
            N3pYZUE0RFYweUlWVDVnbUR1MEI0TVc0b200ClZQUVJGM1NOemFBYXNTMFlSakRB
            WGwwSnhrakp1RVNtK09VQ2lmRlZpamcKLS0tIEE0VHRVZHMvRTFjTDB1aEIvV0hL
            QVErSngrTmZOQnJNcEtWbS9HM2ZhbFUKiuqNYZ5gkG94g+DGuHza3eBCN2WXNQvl
            M34h2KpHSmDn+ubKhrcl83dm5QvzALpzqh9iQCe4p1OrjSv3RLpC6w==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1jtpcd6kdn4akvg38lt3lf472qpj5m3ttlle8z3yqshdddt50zawsch5ewy
    lastmodified: "2026-12-25T13:05:58Z"
    mac: ENC[AES256_GCM,data:grZUTBhnZK3NKcTM5GdX//64phPTHijnRNmAtBcYDFih0bJ55uL3W2d8HBa7lXOIGtScRJWdKMFCcWvSMd52lLoDLgNkTZohK6KJ4ZD1DQIV0+ljWVNu/VuEwgI+f/ntxkAb5Oxh6yrvHdVgYlM3v+UILEMX7dFNsA+44puLXdY=,iv:lReDW7pVk2GUwoLCkeOUwg2plAk0BAWBIu32ao9NRl4=,tag:RLw+E/ZrRyOkKgRxL/mtPQ==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
