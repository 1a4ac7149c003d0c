cluster_token: ENC[AES256_GCM,data:aorF/eWmVzuBJ8rHyg==,iv:VtGobXHnx1U+s+905NhLWU6EcEvdRMZUFHzhGa6qMZU=,tag:ScSvfLduSvR6ZZiEtZYRlQ==,type:str]
db:
    password: ENC[AES256_GCM,data:wZL6d8uGwjzagiZXQVTgi3A=,iv:CabfO1fefOtLCJaAf5DX/41vCvvgIkXTXFgxheM8N24=,tag:ytTcc/Nd1Xwtoozta+lR6g==,type:str]
mail:
    api_key: ENC[AES256_GCM,data:L4nyWpjemd/IUY1VDJmyjA==,iv:6NraAW08qgUgh7cwz5iXF1JqRXXvZwnn35TpY/Jt8A4=,tag:TwplAqSbd7OiEK9WslxlLA==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBKdFI1MVFPMVo3dzM5Vm5s
            ZWdTdkRZLzd5b2J5SHRHS0l4SXBna2hRbjNzCjh5UzVQUFliSGNLbWVLUVBvbXM2
            Mjc3MnZVL3NXSkRNYUNqUEZzNFVwSDgKLS0tIG1yNWNUcFFJbUNvL01sL01lWWVv
            dHFNditIUWNsaVRNY3dFeHp6M2JkRVkKiw9OgLvJp3yCYl5CQLQnIY0+rHqS9YEZ
            9cad8XKdrd0qJnxuoOIimdGFEH9CcYV7F8c1MQi0YsQFp55RYy4b2Q==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1jtpcd6kdn4akvg38lt3lf472qpj5m3ttlle8z3yqshdddt50zawsch5ewy
    lastmodified: "2026-12-25T19:25:02Z"
    mac: ENC[AES256_GCM,data:KOflBAtbsF7qM25oJpH3/JeFk3J268o2vWk3u5yn55h6TjX4pd4Zxbs/U/nYdkm9OTpUsonp9P+aodDHlqXrSErySw4F4zKfAfC2Ai6f/T+p5bZye2K0UjYEZEdRzW+VWFCt0RQZheghxNl0K5zD/HyzAgQh7b/PcmQuVWDBKsY=,iv:kzlmPK/ezjc8rqXCbEfit2y7kT9OoX3Tl/X8DbXyAzE=,tag:p0ykOwvMkcHvFHyI6/ucmw==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
