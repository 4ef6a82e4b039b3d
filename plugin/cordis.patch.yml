- insert:
    - id: wiremeter
      name: dsh-wiremeter
