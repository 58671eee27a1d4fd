# A conda package of the wheel that scripts/build-wheel leaves. scripts/build-conda builds it.
package:
  name: gapscope
  version: ${{ env.get("GAPSCOPE_VERSION") }}

source:
  path: ../../build/packages
  use_gitignore: false
  filter: ["*.whl"]

build:
  script: python -m pip install --no-deps --no-index ./*.whl
  python:
    version_independent: true
    entry_points: ["gapscope = gapscope.__main__:main"]
  dynamic_linking:
    binary_relocation: false  # the wheel's programs find their libraries already

requirements:
  host: [python 3.11.*, pip]
  run: [python >=3.9, __glibc >=2.28]
  ignore_run_exports:
    from_package: [python]

tests:
  - script:
      - gapscope record --analyze -- python -c "import gapscope"

about:
  summary: Tells you why your GPU sits idle
  license: MIT
