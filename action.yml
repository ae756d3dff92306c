name: Probate
description: Checks models of a Kubernetes operator, or tests its binary, and reports to the job summary and code scanning
inputs:
  command:
    description: check for models, test for a binary, or install only to put probate on PATH
    default: check
  files:
    description: Paths or globs from the repository's root, one to a line
    default: ""
  flags:
    description: Further flags for the command, separated by white space
    default: ""
  archive:
    description: The path of an archive from scripts/archive. Without one, Probate is built once in Docker and cached.
    default: ""
  upload-sarif:
    description: Whether to send the results to code scanning, which needs the permission to write security events
    default: "true"
  category:
    description: What tells these results from those of the action's other uses
    default: probate
outputs:
  results:
    description: The path of the results in JSON, from which probate report writes any format
    value: ${{ steps.run.outputs.results }}
  status:
    description: Probate's exit status
    value: ${{ steps.run.outputs.status }}
runs:
  using: composite
  steps:
    - id: locate
      name: Look for Probate
      shell: bash
      env:
        ARCHIVE: ${{ inputs.archive }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" locate'
    - name: Restore an earlier build
      id: restore
      if: steps.locate.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/probate-archive
        key: ${{ steps.locate.outputs.key }}
    - name: Install Probate
      shell: bash
      env:
        ARCHIVE: ${{ inputs.archive }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" install'
    # Now, since a job that fails saves no cache at its end.
    - name: Save the build
      if: steps.locate.outputs.key != '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/probate-archive
        key: ${{ steps.locate.outputs.key }}
    - id: run
      name: Run Probate
      if: inputs.command != 'install'
      shell: bash
      env:
        PROBATE_COMMAND: ${{ inputs.command }}
        PROBATE_FILES: ${{ inputs.files }}
        PROBATE_FLAGS: ${{ inputs.flags }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" run'
    - name: Upload SARIF
      if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.run.outputs.sarif != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.run.outputs.sarif }}
        category: ${{ inputs.category }}
