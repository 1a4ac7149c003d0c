db:
    password: ENC[AES256_GCM,data:etoPQ3sNcdzLfoA=,iv:soVaQVeN+zE+7gxiwHexO54sgkLodiFT/FzKsHwxvbI=,tag:bgILQy5/JFXsmQiXFSSLZA==,type:str]
    port: ENC[AES256_GCM,data:cQ8NMw==,iv:6h5qxinW9w5Iw8uvelBvBdxiyMg6ISY+sCMZut/vtx4=,tag:5gHRWuOn+4VH+DRbAPtgNw==,type:int]
hosts:
    - ENC[AES256_GCM,data:3H2aFlGPd/yE,iv:sW276JZC8+LhKlJ73hKuAyD/gvakn6By33cEnwSzsxE=,tag:a2LUqyLiywJKMd3iw3/66w==,type:str]
    - ENC[AES256_GCM,data:7BjLCh53Z9g5,iv:Guxcxi9Tin2N2W00Re2Yvp7YLrnDsgDdnEttdhdJaO0=,tag:Xl1xt54CNPXYK952Wz5IVA==,type:str]
ratio: ENC[AES256_GCM,data:hWhZ,iv:lOQKBzXzQ4ZM/KxDoZTR9BxDQGmHeB9GOHZU8x/s8TQ=,tag:ldKoUMejnQyvDr5uKuUXuA==,type:float]
note_unencrypted: clear
none: null
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBld3lBVWV6QzJWRWNmOWo5
            a0tDSlQ1RUxQczFXK2VFRm9Cdm9IUy85aVdvCjcyMEQxMTFCdENjREd4OENlcGVB
            UXNSUkVEZEkzUTdnWHAxcis2MjNGeWcKLS0tIFVEYk5KUG9iK3dzQjNlMlgyelVR
            QnlPSFI5ZDd3bElGNkwzdWRHY3c4akkKmp1ZLG1MsSn841RuZOE9w2xvRMhcYkxA
            YexkQBdXTZNJPvAXiZVfDWlYIsBxK6w2x0Iuky7N1zVKaAbDw9mVEQ==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1jtpcd6kdn4akvg38lt3lf472qpj5m3ttlle8z3yqshdddt50zawsch5ewy
    lastmodified: "2026-12-25T17:03:50Z"
    mac: ENC[AES256_GCM,data:BbltggLy7iOMXM3m1lcFBjXmhaMRvs3uIAZm/0wnvYrBlORucBSwWGsfEUK1qywe96f7li7qxX5C/WJAfaEulQediYVEFQV3KBYniD5PtauJX3DtX/aCIYQyDuirXhPL0leQEm0MS/bDciU6ljQUHMBP56ieqUyKjJ46ffclwpQ=,iv:4UfT/KlAcPAtNsoV5tXSUlOUhawG+nQrCKeG/gXy2tg=,tag:jJ1Slr7S07tNtOABZXYp7Q==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
