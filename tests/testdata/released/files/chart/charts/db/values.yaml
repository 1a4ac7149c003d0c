user: ENC[AES256_GCM,data:Vo/bL2JVcYRPFY8=,iv:I4P6ZbSaMrAv9QLaxWg9CLHiStFNm2+Ho7rkP8r+XZ4=,tag:E4bf+Ia6bYlhq1l7lB4TPg==,type:str]
password: ENC[AES256_GCM,data:9rvEoJffC65vgw==,iv:+aLS0ChrJ3VatHod02XieoO2ZggnAtTKreVIA4S52CM=,tag:DcCeUKsttiEmMrdPLy3j3w==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBBa3lmUVhTSzJvem1JUDRq
            aFVjZ1NwTUlxMkJOTk12V0VYdExmS1pUeGxFCjg5b3ltOFlGcDJFY0JNRmFucGNT
            eDRtZnY4UHpSQnRmU0NFSGFuZCtkUU0KLS0tIFlDaDVEVWRRemhZUHpTdHl1VGE1
            MVdJd29JZStDcWJMYWlsQmNZS04zdTQKIB8BCXIGQ5upcD4jI3qQL5yoXKnN+vgC
            nLy95+kRJCRbnhwLEJHQHmlsAJTj14deZ3q5fD58ocFzVukk+1ukPA==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1jtpcd6kdn4akvg38lt3lf472qpj5m3ttlle8z3yqshdddt50zawsch5ewy
    lastmodified: "2026-12-25T17:03:51Z"
    mac: ENC[AES256_GCM,data:p+DCjUcT0Zjt7cKHKgsm7hv/loCOPrKNLanmXwloHGxAEI0myum/yMsbsDiV8q2oNSAtYELjuT50Q5K+bX8e0+YtPbIo/MYvg42HBa2l94ugi4N59KD4giQTuHBEIB6+7PICOOZpEuamLSjkzqQvjYYKtD6Gdvnondrj+4ZNsqQ=,iv:rNhBodBUP2+r77jZ2q8j9a+vL+4q9S0RMagYiNQu/BA=,tag:gVDKWgLJUFuRAtTnk8tiEw==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
