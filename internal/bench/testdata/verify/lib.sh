# Sourced after ../tasks/lib.sh, before each script of a project.

# venv PACKAGES installs the project in .venv, editable, with pytest and the packages.
venv() {
	python3 -m venv .venv
	.venv/bin/pip install --quiet --editable . pytest==8.3.5 iniconfig==2.1.0 packaging==25.0 pluggy==1.5.0 "$@"
}

# npmtest SCRIPT PACKAGES sets the test script, and installs the packages in place of all other development tools.
# The date pins what they depend on.
npmtest() {
	npm pkg delete devDependencies scripts
	npm pkg set "scripts.test=$1"
	shift
	npm install --silent --prefer-offline --no-audit --ignore-scripts --before 2025-06-01 --save-dev "$@"
}

# replace SUBSTITUTION FILES applies a Perl substitution to every line. It fails unless that matches in each file.
replace() (
	substitution=$1
	shift
	for file; do
		perl -pi -e "\$done += $substitution; END { \$? = 1 unless \$done }" "$file" ||
			{ echo "$file: no match for $substitution" >&2; return 1; }
	done
)

# sink FILE FIRST LAST moves lines to the end of a file.
sink() {
	perl -ni -e "if (\$. >= $2 && \$. <= $3) { \$held .= \$_ } else { print } print \$held if eof" "$1"
}
