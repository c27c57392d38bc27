repo:
  namespace: psammos
  api: v2.0
