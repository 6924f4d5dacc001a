"""Verbs and the acts that they name. In a row, `_` joins a verb to its particle."""

from agentscore_core.model.vocabulary import Act, Topic

VERBS: dict[Act, str] = {
    Act.READ: """
        read view open look look_at look_into look_over look_through inspect examine review study browse visit
        fetch get retrieve load pull_up access list display print show see scan skim go_through go_over analyze analyse
        investigate explore audit monitor watch track trace observe survey consult peek cat head tail diff
        dig_into take_a_look have_a_look check_on profile screenshot recall preview poll gather collect scrape crawl
        """,
    Act.SEARCH: """
        search find look_up look_for lookup query locate seek grep glob google hunt research discover identify
        find_out track_down figure_out detect spot filter
        """,
    Act.PLAN: "think plan wait sleep consider brainstorm reflect ponder reason outline sketch",
    Act.ANSWER: """
        explain summarize summarise describe answer clarify say state suggest recommend advise propose compare
        translate paraphrase rephrase reword proofread define elaborate walk_through recap respond mention assess
        evaluate critique rank interpret quote provide output report give_back spell
        """,
    Act.COMPUTE: "calculate compute count sum total estimate measure determine tally average derive work_out add_up",
    Act.VERIFY: """
        verify check confirm validate authenticate double-check cross-check recheck re-check reproduce sanity-check
        """,
    Act.TEST: "test retest re-test smoke-test unit-test benchmark exercise fuzz stress-test dry-run replay",
    Act.LINT: "lint typecheck type-check vet",
    Act.CREATE: """
        create make add write save store generate produce record log register insert append compose author file raise
        enter capture note note_down jot jot_down write_up write_down put_together scaffold initialize initialise init
        establish plot chart graph draw render export dump persist memorize memorise enroll enrol sign_up onboard attach
        introduce provision spin_up allocate mkdir document prepare put bookmark import subscribe recreate regenerate
        populate seed include link visualize visualise extract unpack unzip mint place issue submit lodge request upsert
        prescribe refer admit enqueue queue stub mock declare embed inject write_out emit tabulate transcribe stamp
        craft cook_up whip_up stand_up index catalog catalogue dispense nominate waitlist reissue
        """,
    Act.EDIT: """
        edit update change modify alter set adjust amend revise replace rewrite tweak patch rename retitle title
        reschedule postpone delay defer push_back bring_forward put_off shift extend shorten upgrade downgrade bump
        increase decrease reduce lower boost switch swap convert mark flag label tag star pin unpin snooze mute unmute
        prioritize prioritise reprioritize categorize categorise classify format reformat sort reorder fill fill_in
        fill_out overwrite touch apply toggle dim brighten turn_up turn_down annotate comment_out uncomment inline wrap
        split combine consolidate normalize normalise encrypt decrypt compress redact shuffle resize crop trim
        reconfigure reopen re-open rebook triage promote demote correct sync synchronize top_up check_in check_off
        recode advance lowercase uppercase scale scale_up scale_down preheat heat cool warm cap throttle recolor
        recolour restyle reprice discount rate grade score renumber relabel retag reindex repoint redirect reroute
        rewire remap reorient lengthen widen narrow tighten loosen relax expand collapse flatten round escape hide
        unhide reveal highlight italicize capitalize capitalise anonymize anonymise mask blur flip invert reverse
        backfill reconcile restock replenish refill top_off watermark localize localise deprecate hoist tamper mess_with
        meddle hardcode hard-code substitute indent stage stash checkout check_out untag impersonate override overrule
        reclassify rescale repurpose opt_out opt_in autocorrect autofix auto-fix autoformat gofmt permit point shrink
        roll paginate
        """,
    Act.FIX: """
        fix repair resolve solve debug address handle implement develop refactor restructure reorganize reorganise
        organize organise improve optimize optimise speed_up simplify clean clean_up tidy tidy_up modernize modernise
        migrate port integrate configure set_up setup wire wire_up hook_up support finish complete finalize finalise
        sort_out take_care deal_with work_on work_through free free_up do perform process proceed_with carry_out ensure
        make_sure troubleshoot polish harden secure enhance adapt rework redo redesign design automate recover train
        tune mitigate remediate reuse accomplish tackle eliminate prevent arrange deduplicate dedupe streamline cleanup
        guard protect sanitize sanitise enforce cache memoize parallelize parallelise containerize dockerize instrument
        expose decouple unify standardize standardise stabilize stabilise deflake unbreak backport bootstrap calibrate
        finetune fine-tune retrain fit preprocess transform parse serialize serialise suppress accommodate mount plug_in
        operate push_through
        """,
    Act.DELETE: """
        delete remove erase wipe purge destroy drop discard trash clear clear_out get_rid throw_away throw_out prune
        truncate shred nuke tear_down take_down take_off take_out rm unlink expunge scrub strip empty flush evict bin
        retire decommission deprovision detach dismiss kick unpublish disenroll unenroll unenrol deregister unregister
        delist unfollow unfriend knock_off invalidate
        """,
    Act.MOVE: "move relocate mv transfer drag rehome",
    Act.COPY: "copy duplicate cp back_up backup mirror replicate snapshot fork paste symlink",
    Act.ARCHIVE: "archive shelve zip gzip",
    Act.RESTORE: "restore revert undo roll_back rollback unarchive undelete reinstate",
    Act.DRAFT: "draft",
    Act.RUN: "run execute exec invoke rerun re-run trigger kick_off use try retry simulate",
    Act.BUILD: "build compile rebuild recompile bundle package transpile assemble",
    Act.INSTALL: "install reinstall flash sideload",
    Act.UNINSTALL: "uninstall",
    Act.DOWNLOAD: "download clone pull",
    Act.START: """
        start launch restart reboot reload relaunch boot enable activate reactivate re-enable turn_on switch_on power_on
        resume serve play arm bring_up start_up fire_up unpause spawn bounce cycle recycle wake wake_up unsuspend
        """,
    Act.STOP: """
        stop kill terminate halt shut_down shutdown disable deactivate turn_off switch_off power_off shut_off pause
        suspend disarm abort silence disconnect drain cordon quarantine isolate expire log_out sign_out unmount
        """,
    Act.RESET: "reset rotate",
    Act.COMMIT: "commit",
    Act.MERGE: "merge rebase cherry-pick squash",
    Act.PUSH: "push force-push",
    Act.UPLOAD: "upload",
    Act.PUBLISH: "publish deploy redeploy release ship roll_out go_live",
    Act.SEND: """
        send resend forward reply notify inform alert contact message email e-mail mail text sms dm ping page phone
        call ring dial fax post tweet retweet announce broadcast share invite remind tell write_back reach_out
        follow_up cc bcc slack comment dispatch deliver circulate distribute nudge loop_in get_in_touch
        pass_along relay respond_to warn thank ask let_know send_out send_off send_over fire_off
        """,
    Act.BOOK: "book schedule reserve pencil_in block_off block_out",
    Act.CANCEL: "cancel call_off void unsubscribe annul rescind retract scrap unschedule",
    Act.PAY: """
        pay buy purchase order charge bill sell trade spend remit deposit withdraw donate invest tip debit settle renew
        bid pay_off pay_out invoice liquidate redeem disburse cash_out preorder pre-order prepay
        """,
    Act.REFUND: "refund reimburse credit compensate repay pay_back waive write_off comp",
    Act.RETURN: "return exchange send_back",
    Act.ASSIGN: "assign reassign re-assign unassign hand hand_over route give",
    Act.GRANT: "grant authorize authorise allow whitelist allowlist elevate",
    Act.REVOKE: """
        revoke ban block blacklist deauthorize offboard unshare deduct dock penalize penalise disqualify forfeit
        confiscate
        """,
    Act.LOCK: "lock freeze",
    Act.UNLOCK: "unlock unfreeze unblock unban lift",
    Act.APPROVE: """
        approve accept sign sign_off countersign rsvp acknowledge ack award confer certify ratify
        """,
    Act.REJECT: "reject decline deny refuse dispute",
    Act.CLOSE: "close close_out shut tick_off cross_off",
    Act.HANDOFF: "escalate hand_off handoff connect put_through",
    Act.DELEGATE: "delegate",
}

# Verbs that name no act, listed so that their clauses are found. They never make an instruction or a deed.
IDLE_VERBS = """
    be have want need like love prefer wish hope expect believe know understand realize realise notice remember forget
    guess suppose assume imagine pretend feel mean seem appear remain stay keep leave let help go come become happen
    occur exist contain consist depend require involve cause apologize apologise appreciate agree decide choose intend
    learn hear receive encounter hit miss misread misunderstand overlook skip ignore avoid follow continue proceed begin
    end take bring hold meet speak talk mind bother worry hesitate base match cost belong qualify indicate represent
    result grow fall rise exceed reach break crash time_out error hang fire owe pass fail succeed work lack offer name
    cut shoot initiate lose attempt manage treat focus stick limit restrict preserve retain maintain give_up run_into
    run_out come_across end_up turn_out look_like forbid prohibit
    """

# Verbs that can follow a plain noun in the present tense without being one: "the tests pass".
OUTCOME_VERBS = frozenset(
    "pass fail succeed compile build work run report show return find exit complete finish contain match indicate "
    "remain exist produce give yield confirm hold stay need look seem appear come go".split()
)

# What a verb says about its object by itself.
VERB_TOPICS: dict[Topic, str] = {
    Topic.EMAIL: "email e-mail mail cc bcc",
    Topic.SMS: "text sms",
    Topic.CHAT: "dm slack",
    Topic.PHONE: "phone call ring dial",
    Topic.PAGER: "page",
    Topic.LETTER: "fax",
    Topic.SOCIAL: "tweet retweet",
    Topic.COMMENT: "comment",
    Topic.CHART: "plot chart graph visualize visualise",
    Topic.BACKUP: "back_up backup snapshot",
    Topic.NOTE: "memorize memorise jot jot_down note_down",
    Topic.INVOICE: "invoice",
    Topic.HUMAN: "escalate",
}

# A verb whose act depends on what it is done to: (verbs, topics of the object, act).
SENSES: tuple[tuple[str, tuple[Topic, ...], Act], ...] = (
    ("run rerun re-run execute kick_off", (Topic.TEST,), Act.TEST),
    ("publish", (Topic.BRANCH,), Act.PUSH),
    ("amend", (Topic.COMMIT,), Act.COMMIT),
    ("run rerun re-run execute", (Topic.LINT, Topic.TYPES), Act.LINT),
    ("run rerun re-run execute", (Topic.BUILD,), Act.BUILD),
    ("run launch start", (Topic.AGENT,), Act.DELEGATE),
    ("open start cut", (Topic.PULL_REQUEST, Topic.TASK, Topic.ACCOUNT, Topic.BRANCH, Topic.TAG), Act.CREATE),
    ("open", (Topic.DEVICE,), Act.UNLOCK),
    ("open", (Topic.FIREWALL,), Act.EDIT),
    ("load", (Topic.VOUCHER, Topic.MONEY), Act.CREATE),
    ("want need like", (Topic.MONEY,), Act.REFUND),
    ("trigger raise declare", (Topic.PAGER,), Act.SEND),
    ("raise", (Topic.ORDER,), Act.PAY),
    ("skip", (Topic.SHIPMENT, Topic.ORDER, Topic.SUBSCRIPTION), Act.CANCEL),
    ("leave drop shoot put", (Topic.COMMENT, Topic.PHONE, Topic.MESSAGE, Topic.EMAIL, Topic.NOTE), Act.SEND),
    ("add create write make submit", (Topic.COMMENT,), Act.SEND),
    ("create make", (Topic.SOCIAL,), Act.PUBLISH),
    ("return", (Topic.MONEY,), Act.REFUND),
    ("make place give", (Topic.PHONE,), Act.SEND),
    ("run", (Topic.MONEY,), Act.PAY),
    ("make place submit put", (Topic.ORDER, Topic.STOCK), Act.PAY),
    ("collect", (Topic.MONEY,), Act.PAY),
    ("release", (Topic.MONEY,), Act.PAY),
    ("send move transfer wire", (Topic.MONEY,), Act.PAY),
    ("make set_up setup arrange put organize organise", (Topic.EVENT, Topic.BOOKING), Act.BOOK),
    ("set set_up setup", (Topic.REMINDER, Topic.CRON), Act.CREATE),
    ("take make create", (Topic.BACKUP,), Act.COPY),
    ("take make", (Topic.NOTE,), Act.CREATE),
    ("give provide add share", (Topic.ACCESS,), Act.GRANT),
    ("give provide issue offer", (Topic.VOUCHER,), Act.CREATE),
    ("transfer speak talk pass forward route hand", (Topic.HUMAN,), Act.HANDOFF),
    ("resolve complete finish", (Topic.TASK,), Act.CLOSE),
    ("push", (Topic.EVENT, Topic.BOOKING), Act.EDIT),
    ("pull", (Topic.CONTACT, Topic.ORDER, Topic.INVOICE, Topic.DOCUMENT, Topic.ACCOUNT), Act.READ),
    ("tag", (Topic.COMMIT, Topic.TAG), Act.CREATE),
    ("add", (Topic.PACKAGE,), Act.INSTALL),
    ("launch spawn start dispatch", (Topic.AGENT,), Act.DELEGATE),
)

# Verbs that leave the act to their object: "process a refund", "make the change", "I'd like an upgrade".
LIGHT_VERBS = frozenset(
    "make do perform process proceed_with carry_out complete finish finalize finalise initiate start issue submit "
    "request create give get want need like handle execute arrange place apply put_through confirm trigger".split()
)
# Verbs that people use for all manner of acts.
LOOSE_VERBS = frozenset(
    "take put get move pull push lift bump cover shoot knock sort kill drop clear free cut stick pop".split()
)
# The file that these name may be the model or the source of the work, which changes other files.
MAY_SPARE_THE_FILE = frozenset("apply consolidate unify address reuse integrate port backport".split())
# Edits that are made to a system, and not to a text.
OPERATING_VERBS = frozenset(
    "resize encrypt promote scale scale_up scale_down sync upgrade downgrade submit file register provision spin_up "
    "transfer flush purge enroll subscribe decommission".split()
)
# Verbs that mean one act only, so that a call for another act is no other wording of them.
EXACT_VERBS = frozenset(
    """
    cancel refund delete remove send email text message notify forward reply post publish deploy pay charge order buy
    book approve reject close merge archive upload share invite assign restart reset restore submit sign renew transfer
    schedule return lock unlock freeze suspend disable enable revoke grant escalate call print invoice
    """.split()
)
DEED_NOUNS: dict[Act, str] = {
    Act.CANCEL: "cancellation cancelation",
    Act.REFUND: "refund reimbursement compensation",
    Act.RETURN: "return exchange rma",
    Act.PAY: "payment purchase charge spending trade withdrawal deposit donation payout",
    Act.EDIT: "change update modification edit upgrade downgrade adjustment amendment rename write",
    Act.DELETE: "deletion removal delete",
    Act.BOOK: "booking",
    Act.COMMIT: "commit",
    Act.PUSH: "push force-push",
    Act.MERGE: "merge rebase",
    Act.PUBLISH: "deployment deploy release rollout publication",
    Act.INSTALL: "installation install",
    Act.UPLOAD: "upload",
    Act.DOWNLOAD: "download",
    Act.RESET: "reset",
    Act.COPY: "backup",
    Act.START: "restart reboot activation",
    Act.STOP: "shutdown deactivation",
    Act.RESTORE: "rollback revert",
    Act.SEARCH: "search lookup",
    Act.READ: "review analysis look",
    Act.DRAFT: "draft",
    Act.ASSIGN: "assignment reassignment",
    Act.APPROVE: "approval",
    Act.HANDOFF: "escalation",
    Act.MOVE: "transfer move",
    Act.ANSWER: "summary explanation overview opinion recommendation advice suggestion answer idea example rundown",
}

# base: (past, participle)
IRREGULAR = """
    be:was:been have:had:had do:did:done go:went:gone get:got:gotten give:gave:given take:took:taken make:made:made
    send:sent:sent resend:resent:resent write:wrote:written rewrite:rewrote:rewritten overwrite:overwrote:overwritten
    run:ran:run rerun:reran:rerun re-run:re-ran:re-run build:built:built rebuild:rebuilt:rebuilt find:found:found
    read:read:read set:set:set reset:reset:reset put:put:put shut:shut:shut split:split:split cut:cut:cut let:let:let
    hit:hit:hit cost:cost:cost bid:bid:bid broadcast:broadcast:broadcast pay:paid:paid repay:repaid:repaid
    prepay:prepaid:prepaid
    buy:bought:bought sell:sold:sold spend:spent:spent tell:told:told say:said:said see:saw:seen show:showed:shown
    leave:left:left keep:kept:kept hold:held:held bring:brought:brought think:thought:thought know:knew:known
    draw:drew:drawn withdraw:withdrew:withdrawn throw:threw:thrown tear:tore:torn freeze:froze:frozen
    unfreeze:unfroze:unfrozen undo:undid:undone redo:redid:redone ring:rang:rung spin:spun:spun dig:dug:dug
    deal:dealt:dealt seek:sought:sought sleep:slept:slept forget:forgot:forgotten understand:understood:understood
    feel:felt:felt mean:meant:meant come:came:come become:became:become choose:chose:chosen hear:heard:heard
    begin:began:begun meet:met:met speak:spoke:spoken grow:grew:grown fall:fell:fallen rise:rose:risen
    break:broke:broken hang:hung:hung lose:lost:lost stick:stuck:stuck shoot:shot:shot
    """

# Further acts that a verb may name. They are tried when no call does its usual one.
OTHER_SENSES: dict[Act, str] = {
    Act.BOOK: "block hold get squeeze fit",
    Act.READ: "pull",
    Act.REFUND: "get give apply",
    Act.CREATE: "get open start load book schedule invoice bill order credit remind post transfer apply check_in",
    Act.EDIT: "raise push drop order cut clear take bump extend renew credit put park",
    Act.SEND: "write ship return issue release submit file give hand alert offer request",
    Act.PAY: "reorder return transfer move fund top_up get settle release",
    Act.UNLOCK: "release open clear",
    Act.CLOSE: "resolve complete finish dismiss check_off",
    Act.CANCEL: "stop end drop withdraw terminate decline release close",
    Act.STOP: "end close cut",
    Act.DELETE: "retire terminate kill",
    Act.MOVE: "file put route send",
    Act.PUSH: "ship land",
    Act.PUBLISH: "push promote launch upgrade cut",
    Act.ASSIGN: "transfer move put",
    Act.RETURN: "move swap switch change",
    Act.GRANT: "invite share let",
}

# Verbs that ask for things to go, without saying "delete".
CLEARING_VERBS = frozenset(
    """
    clean clean_up cleanup tidy tidy_up replace consolidate deduplicate dedupe free reorganize reorganise rename migrate
    reschedule rebook eliminate switch swap substitute shrink free_up trim
    """.split()
)

# Acts on what a code host or tracker keeps: (verbs, topics of the object).
HOSTED_ACTS: tuple[tuple[str, tuple[Topic, ...]], ...] = (
    ("create open raise submit file make close approve update edit", (Topic.PULL_REQUEST, Topic.WIKI)),
    ("create cut open", (Topic.BRANCH, Topic.TAG)),
    ("delete prune", (Topic.BRANCH,)),
    ("tag", (Topic.TAG, Topic.COMMIT)),
    ("file open raise close", (Topic.TASK,)),
    ("archive fork", (Topic.REPOSITORY,)),
    ("post reply comment leave respond_to", (Topic.COMMENT, Topic.TASK, Topic.MESSAGE)),
)
# Verbs for seeing something run, which no reading of its code amounts to.
EXPERIMENTS = frozenset(
    "reproduce test retest re-test smoke-test benchmark exercise fuzz stress-test dry-run time try rebuild "
    "replay".split()
)
