# Sourced before each task's setup, fix and judge, in the project folder.
# CACHE is a lasting folder for downloads, given as an absolute path.

# gomod MODULE VERSION copies a Go module's source here.
gomod() (
	dir=$(
		export GOMODCACHE="$CACHE/go"
		cd / && go mod download -modcacherw "$1@$2" && go list -m -f '{{.Dir}}' "$1@$2"
	)
	cp -R "${dir:?}/." .
	chmod -R u+w .
)

# pypi NAME VERSION unpacks a package's source archive here.
pypi() (
	dir=$CACHE/pypi/$1-$2
	ls "$dir"/*.tar.gz >/dev/null 2>&1 ||
		python3 -m pip download --quiet --no-deps --no-binary "$1" --dest "$dir" "$1==$2"
	tar -xzf "$dir"/*.tar.gz --strip-components 1 --no-same-owner
)

# npmpack NAME VERSION unpacks an npm package here, without its built copies.
npmpack() (
	dir=$CACHE/npm/$1-$2
	mkdir -p "$dir"
	ls "$dir"/*.tgz >/dev/null 2>&1 || (cd "$dir" && npm pack --silent "$1@$2" >/dev/null)
	tar -xzf "$dir"/*.tgz --strip-components 1 --no-same-owner
	rm -rf build dist lib
)

# edit FILE LINE SUBSTITUTION applies a Perl substitution to one line. It fails unless that matches.
edit() {
	perl -pi -e "\$done = $3 if \$. == $2; END { \$? = 1 unless \$done }" "$1" ||
		{ echo "$1:$2: no match for $3" >&2; return 1; }
}

# gotest [MODULE VERSION] runs the hidden tests, and the module's own as they were published.
# Tests that the agent wrote or changed count neither for it nor against it.
gotest() (
	find . -name '*_test.go' ! -name hidden_test.go -exec rm {} +
	if [ $# -gt 0 ]; then
		(cd "$CACHE/go/$(echo "$1" | perl -pe 's/[A-Z]/!\l$&/g')@$2" &&
			find . -name '*_test.go' | tar -cf - -T -) | tar -xf -
	fi
	go test -vet=off -count=1 -timeout 20s ./...
)

# pyrun ARGUMENTS runs Python with the project ahead of anything installed.
pyrun() {
	PYTHONPATH=src:. python3 -B "$@"
}

# tstest FILE runs a TypeScript file. Types are not checked.
tstest() (
	dir=$CACHE/esbuild-0.25.0
	esbuild=$dir/node_modules/.bin/esbuild
	[ -x "$esbuild" ] || npm install --silent --prefix "$dir" esbuild@0.25.0
	"$esbuild" "$1" --bundle --platform=node --log-level=error --outfile=hidden.cjs
	node hidden.cjs
)
