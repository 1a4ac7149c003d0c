api-key: ENC[AES256_GCM,data:RuExR+OCooMeruUEjzN9,iv:ZYOxdWMKSe/VZAVYQwSrBnHHmtfiXIFWmrP+gVOI7Mw=,tag:eJmPIiowr2UcDdh7mWFjbw==,type:str]
db-password: ENC[AES256_GCM,data:mfapPTgVj8o7oGtXD3eZe/67iQ==,iv:DgW4DKMazqDcOF5E740JWeIq7FqCTpQgyP5ry/aMfdo=,tag:eJkVY1qtKiWm2SHZATTayA==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSArTDNVbm9QMHRqZTJ3cGZK
            aStvQ1BBYTkvZ0Voc2w5QlVNZ1d4TVJKMXhRCmRTV1J0cUR6aEdOTnBraER2R3Fv
            NXlJRGlRNjArMnQyNHlpcFFacEJKWjgKLS0tIERjTndZY2RNeGxxM3NEaDhMVDZl
            VmNrVFo5VDRFNUhOM1ZCWHJUeDlMVzQKF8z8zyWiswfBz6BLvaNPvcjlsnj8ZifO
            oueQbBybbpj4sN1MISd/3vkcPL6kbz0ha78q7AFe8HIcEPnNvauOWw==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1jtpcd6kdn4akvg38lt3lf472qpj5m3ttlle8z3yqshdddt50zawsch5ewy
    lastmodified: "2026-12-25T17:51:31Z"
    mac: ENC[AES256_GCM,data:3eaUPqBSFah2Uvsxx59GOj/CMrPagaevp4yeTwfSLOcQBO2wySn59d+8CyT7y1NZA8q8Jg8AVvT2VWlW/D1cNuNBMCWkruqmjsC8zdYa101QR5kyYd2Rayu0H0O6jkpRabXiJVRKkGltLG23J0g2UclTWJykbbZR19oPnMosn0o=,iv:ZA9svQguOUHzElpPQEUaBqKyqYVaN4u3UqGECyqgqdI=,tag:FPf1P7d0K48+rz/Wnef4pg==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
