//! Which PostgreSQL functions are harmless, which are refused outright, and which may be the customer's own.

use std::sync::LazyLock;

use super::is_system_namespace;
use crate::Name;
use crate::fault::Reason;
use crate::sql::rules::{Callee, Words, words};

pub(super) fn judge_call(Name { namespace, name }: &Name, quoted: bool) -> Result<Callee, Reason> {
    let name = name.as_str();
    if let Some(function) = refused(name).or_else(|| REFUSED_WITHOUT_ARGUMENTS.get(name).copied()) {
        return Err(Reason::RefusedFunction(function));
    }
    match namespace.as_deref() {
        None if !quoted && GRAMMAR.contains(name) => Ok(Callee::HarmlessBuiltin),
        None | Some("pg_catalog") if HARMLESS.contains(name) => Ok(Callee::HarmlessBuiltin),
        Some(namespace) if is_system_namespace(namespace) => Err(Reason::UnknownFunction),
        _ => Ok(Callee::Own),
    }
}

/// The well-known name or family under which a function is refused.
pub(super) fn refused(name: &str) -> Option<&'static str> {
    if HARMLESS.contains(name) {
        return None;
    }
    let family = || REFUSED_FAMILIES.into_iter().find(|family| name.starts_with(family.trim_end_matches('*')));
    REFUSED.get(name).copied().or_else(family)
}

const REFUSED_FAMILIES: [&str; 6] = ["pg_*", "lo_*", "dblink*", "txid_*", "binary_upgrade_*", "postgres_fdw_*"];

/// The `pg_` names are here only so that a refusal can name them.
static REFUSED: Words = LazyLock::new(|| {
    words(
        "set_config current_setting current_query nextval setval currval lastval setseed set_limit loread lowrite

         query_to_xml query_to_xmlschema query_to_xml_and_xmlschema cursor_to_xml cursor_to_xmlschema table_to_xml
         table_to_xmlschema table_to_xml_and_xmlschema schema_to_xml schema_to_xmlschema schema_to_xml_and_xmlschema
         database_to_xml database_to_xmlschema database_to_xml_and_xmlschema ts_stat ts_rewrite
         crosstab crosstab2 crosstab3 crosstab4 connectby xpath_table

         brin_summarize_new_values brin_summarize_range brin_desummarize_range gin_clean_pending_list

         pg_advisory_lock pg_advisory_lock_shared pg_advisory_xact_lock pg_try_advisory_lock pg_advisory_unlock
         pg_cancel_backend pg_terminate_backend pg_notify pg_reload_conf pg_read_file pg_read_binary_file pg_ls_dir
         pg_stat_file",
    )
});

/// These take no argument, so `x.version` can only be a column.
static REFUSED_WITHOUT_ARGUMENTS: Words = LazyLock::new(|| {
    words(
        "current_database current_schema current_user getpgusername inet_client_addr inet_client_port inet_server_addr
         inet_server_port session_user system_user version",
    )
});

pub(super) static REFUSED_BARE_WORDS: Words =
    LazyLock::new(|| words("current_catalog current_role current_schema current_user session_user system_user user"));

pub(super) static CATALOGUE_TYPES: Words = LazyLock::new(|| {
    words("regclass regcollation regdatabase regnamespace regoper regoperator regproc regprocedure regrole regtype")
});

/// Written like calls, but part of the grammar. In quotes they would name some other function.
static GRAMMAR: Words = LazyLock::new(|| {
    words(
        "all any array coalesce current_date current_time current_timestamp greatest grouping least localtime
         localtimestamp nullif row some",
    )
});

/// By paragraph: text, patterns, encodings, maths, time, conversions, aggregates, windows, JSON, arrays and sets,
/// ranges, full-text search, other types, and the extensions pg_trgm, unaccent and fuzzystrmatch.
pub(super) static HARMLESS: Words = LazyLock::new(|| {
    words(
        "ascii bit_length btrim casefold char_length character_length chr concat concat_ws format initcap left length
         lower lpad ltrim normalize octet_length overlay position quote_ident quote_literal quote_nullable repeat
         replace reverse right rpad rtrim split_part starts_with string_to_array string_to_table strpos substr substring
         to_ascii translate unistr upper

         regexp_count regexp_instr regexp_like regexp_match regexp_matches regexp_replace regexp_split_to_array
         regexp_split_to_table regexp_substr

         bit_count convert_from convert_to decode encode get_bit get_byte md5 set_bit set_byte sha224 sha256 sha384
         sha512 to_bin to_hex to_oct

         abs acos acosd acosh asin asind asinh atan atan2 atan2d atand atanh cbrt ceil ceiling cos cosd cosh cot cotd
         degrees div erf erfc exp factorial floor gcd lcm ln log log10 min_scale mod pi pow power radians random round
         scale sign sin sind sinh sqrt tan tand tanh trim_scale trunc width_bucket

         age clock_timestamp date_add date_bin date_part date_subtract date_trunc extract isfinite justify_days
         justify_hours justify_interval make_date make_interval make_time make_timestamp make_timestamptz now overlaps
         statement_timestamp timeofday timezone transaction_timestamp pg_sleep pg_sleep_for pg_sleep_until

         bool date float4 float8 int2 int4 int8 money text timestamptz to_char to_date to_number to_timestamp
         num_nonnulls num_nulls pg_size_pretty pg_typeof

         any_value array_agg avg bit_and bit_or bit_xor bool_and bool_or corr count covar_pop covar_samp every max min
         mode percentile_cont percentile_disc range_agg range_intersect_agg regr_avgx regr_avgy regr_count
         regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy stddev stddev_pop stddev_samp string_agg sum
         var_pop var_samp variance

         cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank row_number

         array_to_json row_to_json to_json to_jsonb json_agg json_agg_strict json_array_elements
         json_array_elements_text json_array_length json_build_array json_build_object json_each json_each_text
         json_extract_path json_extract_path_text json_object json_object_agg json_object_keys json_populate_record
         json_populate_recordset json_strip_nulls json_to_record json_to_recordset json_typeof jsonb_agg
         jsonb_agg_strict jsonb_array_elements jsonb_array_elements_text jsonb_array_length jsonb_build_array
         jsonb_build_object jsonb_each jsonb_each_text jsonb_exists jsonb_exists_all jsonb_exists_any
         jsonb_extract_path jsonb_extract_path_text jsonb_insert jsonb_object jsonb_object_agg jsonb_object_keys
         jsonb_path_exists jsonb_path_exists_tz jsonb_path_match jsonb_path_match_tz jsonb_path_query
         jsonb_path_query_array jsonb_path_query_array_tz jsonb_path_query_first jsonb_path_query_first_tz
         jsonb_path_query_tz jsonb_populate_record jsonb_populate_recordset jsonb_pretty jsonb_set jsonb_set_lax
         jsonb_strip_nulls jsonb_to_record jsonb_to_recordset jsonb_typeof

         array_append array_cat array_dims array_fill array_length array_lower array_ndims array_position
         array_positions array_prepend array_remove array_replace array_reverse array_sample array_shuffle array_sort
         array_to_string array_upper cardinality generate_series generate_subscripts trim_array unnest

         datemultirange daterange int4multirange int4range int8multirange int8range isempty lower_inc lower_inf
         multirange nummultirange numrange range_merge tsmultirange tsrange tstzmultirange tstzrange upper_inc upper_inf

         array_to_tsvector json_to_tsvector jsonb_to_tsvector numnode phraseto_tsquery plainto_tsquery querytree
         setweight strip to_tsquery to_tsvector ts_delete ts_filter ts_headline ts_rank ts_rank_cd tsquery_phrase
         tsvector_to_array websearch_to_tsquery

         enum_first enum_last enum_range gen_random_uuid uuid_extract_timestamp uuid_extract_version abbrev broadcast
         family host hostmask inet_merge inet_same_family masklen netmask network set_masklen area box center circle
         point polygon radius

         show_trgm similarity strict_word_similarity word_similarity unaccent daitch_mokotoff difference dmetaphone
         dmetaphone_alt levenshtein levenshtein_less_equal metaphone soundex",
    )
});
