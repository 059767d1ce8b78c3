# shellcheck shell=bash
# Completion for ncsim. Options, back ends and algorithms come from --help, so a pattern's own
# options are included.

_ncsim_print_help() {
    local word
    for word in "${COMP_WORDS[@]:1}"; do
        if [[ $word == *.ncptl && -f $word ]]; then
            "${COMP_WORDS[0]}" "$word" --help 2>/dev/null && return
        fi
    done
    "${COMP_WORDS[0]}" --help 2>/dev/null
}

_ncsim_list_options() {
    _ncsim_print_help | sed -n 's/^  \(-.,\|   \) \(--[^ =]*=\{0,1\}\).*/\2/p'
}

# Prints a line for each key of --collectives: the key, then its algorithms.
_ncsim_list_algorithms() {
    _ncsim_print_help | sed -n '/^Collective algorithms:/,/^$/{/^ /p;}' |
        sed -e ':join' -e '/,$/{N;s/\n//;bjoin' -e '}' -e 's/,//g'
}

# Completes the last KEY=ALGORITHM of --collectives. Fails if the cursor is in another argument.
_ncsim_complete_collectives() {
    # COMP_WORDBREAKS splits the argument at each "=".
    local index=$COMP_CWORD word=${COMP_WORDS[COMP_CWORD]}
    local argument=$word
    while ((index > 1)) && [[ ${COMP_WORDS[index]} == = || ${COMP_WORDS[index - 1]} == = ]]; do
        argument=${COMP_WORDS[--index]}$argument
    done
    [[ $argument == --collectives=* || ${COMP_WORDS[index - 1]} == --collectives ]] || return
    argument=${argument#--collectives=}
    [[ $word == = ]] && word=

    local item=${argument##*,} candidates
    if [[ $item == *=* ]]; then
        candidates=$(_ncsim_list_algorithms | awk -v key="${item%%=*}" '$1 == key { $1 = ""; print }')
    else
        candidates="$(_ncsim_list_algorithms | awk '{ print $1 "=" }') segment="
        compopt -o nospace 2>/dev/null
    fi
    mapfile -t COMPREPLY < <(compgen -P "${word%"${item#*=}"}" -W "$candidates" -- "${item#*=}")
}

_ncsim_list_values() {
    case $1 in
    --backend) _ncsim_print_help | sed -n '/^Back ends:/,/^$/s/^  \([a-z0-9]\{1,\}\) .*/\1/p' ;;
    --damage) _ncsim_print_help | sed -n '/^Damage:/,/^$/{/^ /{s/^  kinds//;s/,//g;p;};}' ;;
    --network) echo logical loggops star torus fattree dragonfly graph ;;
    --placement) echo block cyclic random && compgen -f -X '!*.csv' ;;
    --node) echo tasks= bandwidth= latency= nics= ;;
    --instrument) echo threads counters callers startup clock local-ids call-variants all ;;
    --sweep | --tolerance)
        _ncsim_list_options | sed -n 's/^--\(.*\)=$/\1/p' |
            grep -vxE 'program|backend|output|compress|threads|calibrate|sweep|sweep-shard|tolerance'
        ;;
    --compress) echo gzip zstd ;;
    --kill-reps | --mcastsync | --conc-source | --conc-events | --dimemas-events | -[KMRED])
        echo 0 1
        ;;
    esac
}

_ncsim() {
    _ncsim_complete_collectives && return
    local current=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]}
    # COMP_WORDBREAKS makes the "=" of --name=value a separate word.
    if [[ $current == = ]]; then
        current=
    elif [[ $option == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    if [[ $current == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$(_ncsim_list_options)" -- "$current")
        if [[ ${COMPREPLY[0]-} == *= ]]; then
            compopt -o nospace 2>/dev/null
        fi
    elif [[ $option == -o || $option == --output || $option == --calibrate ]]; then
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -f -- "$current")
    elif [[ $option == -* && $option != --quiet && $option != --help ]]; then
        local last=${current##*,}
        mapfile -t COMPREPLY < <(
            compgen -P "${current%"$last"}" -W "$(_ncsim_list_values "$option")" -- "$last"
        )
        if [[ $option == --sweep || $option == --tolerance ]]; then
            compopt -o nospace 2>/dev/null
        fi
    else
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -o plusdirs -f -X '!*.ncptl' -- "$current")
    fi
}

complete -F _ncsim ncsim
