#!/bin/sh
# "install" puts the real tools that the tests use into .tools, from conda-forge.
# "missing" says what the tests had to leave out. With CI=true, a gap is an error.
set -eu
cd "$(dirname "$0")/.."

main='terraform=1.15.5 opentofu=1.11.5 terragrunt=1.0.6 go-sops=3.13.1 kubernetes-helm=4.2.0
kubernetes-server=1.34.3 etcd=3.4.16 vault=1.21.4 gnupg=2.5.18
terraform-provider-external=2.4.0 terraform-provider-local=2.9.0
terraform-provider-helm=3.1.2 terraform-provider-google=7.33.0 terraform-provider-kubernetes=3.1.0
actionlint=1.7.12 golangci-lint=2.12.2 shellcheck=0.11.0 tflint=0.62.1'
# Two versions of one package cannot share a prefix.
old='terraform=1.5.7 terraform-provider-helm=2.17.0 terraform-provider-google=5.42.0'
refused='terraform-provider-google=4.84.0'

gap() {
  printf '%s\n' "$@" >&2
  [ "${CI:-}" != true ]
}

install() {
  prefix=$PWD/.tools/$1
  [ "$(cat "$prefix/pins" 2>/dev/null)" != "$2" ] || return 0
  rm -rf "$prefix"
  echo "installing test tools into .tools/$1" >&2
  # shellcheck disable=SC2086 # one argument for each pin
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge $2 >&2 || return 1
  echo "$2" >"$prefix/pins"
}

case ${1:-} in
install)
  conda=$(command -v micromamba || command -v mamba || command -v conda || true)
  if [ -n "$conda" ]; then
    { install env "$main" && install old "$old" && install refused "$refused"; } ||
      gap "The test tools could not be installed; going on without them."
  fi
  ;;
missing)
  [ -e .tools/env/pins ] && [ -e .tools/old/pins ] && [ -e .tools/refused/pins ] || gap \
    "Left out: the tests that need Terraform, OpenTofu, Helm, Kubernetes, sops, gpg or Vault." \
    "To run them, install micromamba, mamba or conda, and run this again."
  command -v docker-registry >/dev/null || gap \
    "Left out: the tests that need an OCI registry, which conda-forge does not have." \
    "To run them, put docker-registry on PATH (on Debian, apt-get install docker-registry)."
  ;;
*)
  echo "usage: tools.sh install|missing" >&2
  exit 2
  ;;
esac
