apiVersion: v2
name: top
version: 1.0.0
dependencies: [{name: db, version: 1.0.0, alias: store}]
