"""Every back end on the whole corpus, which the readers' tests only sample under a sanitizer."""

import shutil

import harness

TRACES = "paraver,ranklog,chrome,kineto,cms,xray,callgrind,otf2"
OTHERS = "interpret,events,messages,analysis,stats,goal,simgrid,text,svg,html"
TOTALS = ("end_ns", "messages", "bytes", "collectives")


class Corpus(harness.TestCase):
    def test_back_ends_and_instrumentation_change_no_total(self):
        harness.require_feature("otf2")
        for case in harness.list_whole_corpus():
            with self.subTest(case.name):
                totals = []
                has_links = case.network not in ("logical", "loggops")
                plain = ",".join([TRACES, OTHERS] + ["network"] * has_links)
                for backends, *options in ([plain], [TRACES, "--instrument=all"]):
                    directory = self.dir / "output"
                    directory.mkdir()
                    try:
                        truth = case.simulate(directory, backends, *options).truth
                    finally:
                        shutil.rmtree(directory)
                    totals.append({key: truth[key] for key in TOTALS})
                self.assertEqual(*totals)
