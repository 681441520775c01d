# How the Snakemake workflow catalogue shows the workflow. config/README.md explains the settings.
usage:
  mandatory-flags:
    desc: Install um2l beside Snakemake first, since the Snakefile imports it.
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
