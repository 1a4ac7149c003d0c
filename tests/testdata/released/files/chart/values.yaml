token: ENC[AES256_GCM,data:0YTPTQclxzIArW4=,iv:zCi8iwK9Gf8piE/m41KzNBHGDJ/HwYk02Svq0FE0T+A=,tag:0UrIs8+Tv+rfIod2+gxA3A==,type:str]
store:
    user: ENC[AES256_GCM,data:htgGpIzikRfjkM9U+CI=,iv:VAAuIoS48mdrPgglD4XQrATnkiTIirJBanD0ybKQ4UY=,tag:ZBjbnvdzyjd1/VfhrkGg0w==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBrWGVZZW1kSEdaM1NwUWFw
            OGg1SkpWdVpGOHVydzdQT0l5bDlOY2RrRndjCm5PY0V5c1VMbGJTZytvakNxZ2NI
            bU5zMzc4NGgxT0FuN3VlbVZGWTBmbDQKLS0tIG56V05RK1J5SGtVcTNyQnlacXpz
            UXZONW50RlNIT1lnVGRNay9TOWVmbkUKVwRHGLyAhM+9R+vdKIHvXFCpng3JohZS
            WkoXCyFrJ5ey0yj37xCaZzqI15mOtHalL2sexHMALqrRDxHYjc84eg==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1jtpcd6kdn4akvg38lt3lf472qpj5m3ttlle8z3yqshdddt50zawsch5ewy
    lastmodified: "2026-12-25T17:03:51Z"
    mac: ENC[AES256_GCM,data:ROHZvD3GC9vg6yMGvHiso3e3DUNSmg3oUp9JeSIG0IfSEFJi0/z6q/09JLgdtiqZg9HeV200xpOfGVqKabz8oKNA7o0YfNi/Odbg47QOEdGnKuSgM1ZBCQwBjs5KD6kv2BfwqX4Nx5GsIblwEuWE2WtqU46W/rKcn+bIXKi2s/o=,iv:9FWpRiOBAdj/i/k6k3rlcI5xqa3whAZlqILQPjSbDvI=,tag:YLMEcd+Yk+7zr3e46tn0Cw==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
