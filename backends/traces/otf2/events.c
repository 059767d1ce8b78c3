/* One task's operations as OTF2 events, without --instrument. */
#include "backends/traces/otf2/mpi_records.h"

static void write_enter(const LocationWriter *location, OTF2_RegionRef region)
{
    OTF2_EvtWriter_Enter(location->writer, nullptr, location->begin, region);
}

static void write_leave(const LocationWriter *location, OTF2_RegionRef region)
{
    OTF2_EvtWriter_Leave(location->writer, nullptr, location->end, region);
}

static OTF2_RegionRef get_function_region(const LocationWriter *location, MpiFunction function)
{
    return region_table_get_function(location->archive->regions, function);
}

static OTF2_RegionRef get_site_region(const LocationWriter *location, const Site *site)
{
    return location->archive->regions->by_site[site->id];
}

static void write_point_to_point_call(LocationWriter *location, const Op *op, MpiCall call)
{
    OTF2_RegionRef region = get_function_region(location, mpi_function_from_call(call, false));
    write_enter(location, region);
    if (call != MPI_CALL_WAITALL)
        location_write_transfer(location, op);
    else if (!op->deadlocked)
        location_complete_requests(location, G_MAXUINT64);
    write_leave(location, region);
}

static void write_collective(LocationWriter *location, const Op *op)
{
    CollectiveCall calls[COLLECTIVE_PHASES_MAX];
    guint count = collective_call_mapper_get_calls(location->archive->model->mapper, op, calls);
    for (const CollectiveCall *call = calls; call < calls + count; call++) {
        OTF2_RegionRef region = get_function_region(
            location, mpi_function_from_call(call->arguments.call, op->descriptor->async));
        location->begin = time_to_ns(call->begin);
        location->end = time_to_ns(call->end);
        write_enter(location, region);
        location_write_collective(location, op->descriptor, &call->arguments, call->deadlocked);
        write_leave(location, region);
    }
}

/* `statement` is the top-level one that is open, or null. */
static void write_site(const LocationWriter *location, const OpDescriptor *descriptor,
                       const Site **statement)
{
    if (descriptor->kind == OP_FINISH || descriptor->kind == OP_NEWSTMT) {
        if (*statement)
            write_leave(location, get_site_region(location, *statement));
        *statement = descriptor->site;
    }
    if (descriptor->kind == OP_FINISH)
        return;
    if (descriptor->kind != OP_LEAVE_LOOP)
        write_enter(location, get_site_region(location, descriptor->site));
    if (descriptor->kind != OP_NEWSTMT && descriptor->kind != OP_ENTER_LOOP)
        write_leave(location, get_site_region(location, descriptor->site));
}

static void write_empty_call(const LocationWriter *location, MpiFunction function)
{
    write_enter(location, get_function_region(location, function));
    write_leave(location, get_function_region(location, function));
}

void archive_write_events(const ArchiveWriter *archive, guint32 task, OTF2_EvtWriter *writer)
{
    const Run *run = archive->context->run;
    g_auto(LocationWriter) location = location_writer_make(archive, task, writer);
    write_empty_call(&location, MPI_FUNCTION_INIT);
    const Site *statement = nullptr;
    bool deadlocked = false;
    TaskCursor cursor = task_cursor_start(run, task, CURSOR_MARKERS);
    for (Op op; !archive->error && task_cursor_next(&cursor, &op);) {
        location.begin = time_to_ns(op.posted);
        location.end = time_to_ns(op.completed);
        deadlocked |= op.deadlocked;
        MpiCall call = mpi_get_call(op.descriptor);
        if (call == MPI_CALL_NONE)
            write_site(&location, op.descriptor, &statement);
        else if (mpi_call_is_collective(call))
            write_collective(&location, &op);
        else
            write_point_to_point_call(&location, &op, call);
    }
    if (archive->error || deadlocked)
        return;
    /* MPI_Finalize is collective: it lasts from the end of the task to the end of the run. */
    location.begin = location.end;
    location.end = time_to_ns(run->end);
    write_empty_call(&location, MPI_FUNCTION_FINALIZE);
}
