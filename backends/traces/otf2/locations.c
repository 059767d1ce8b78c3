/* The definitions of the machine, of its processes and threads, and of their groups. */
#include "backends/traces/otf2/definitions.h"

static constexpr OTF2_SystemTreeNodeRef MACHINE = 0;

/* Defines the nodes that have a task. Returns a new array: the id of each, by node. */
static OTF2_SystemTreeNodeRef *define_nodes(DefinitionWriter *definitions)
{
    OTF2_GlobalDefWriter *writer = definitions->writer;
    const InstrumentModel *model = definitions->model;
    OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(writer, MACHINE,
                                                   OTF2_SYSTEM_TREE_DOMAIN_MACHINE);
    OTF2_StringRef platform = define_string(definitions, "platform");
    OTF2_GlobalDefWriter_WriteSystemTreeNodeProperty(
        writer, MACHINE, platform, OTF2_TYPE_STRING,
        (OTF2_AttributeValue){.stringRef = define_string(definitions, "Linux")});

    OTF2_StringRef class_name = define_string(definitions, "node");
    OTF2_SystemTreeNodeRef *ids = g_new0(OTF2_SystemTreeNodeRef, model->node_count);
    for (guint32 task = 0; task < definitions->run->task_count; task++)
        ids[instrument_get_node(model, task)] = OTF2_UNDEFINED_SYSTEM_TREE_NODE;
    OTF2_SystemTreeNodeRef id = MACHINE;
    for (guint32 node = 0; node < model->node_count; node++) {
        if (ids[node] == 0)
            continue;
        ids[node] = ++id;
        OTF2_GlobalDefWriter_WriteSystemTreeNode(
            writer, id, define_numbered_string(definitions, "node", node), class_name, MACHINE);
        OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(writer, id,
                                                       OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
    }
    return ids;
}

void define_locations(DefinitionWriter *definitions)
{
    OTF2_GlobalDefWriter *writer = definitions->writer;
    const InstrumentModel *model = definitions->model;
    OTF2_StringRef machine = define_string(definitions, "ncsim");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, MACHINE, machine,
                                             define_string(definitions, "machine"),
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    g_autofree OTF2_SystemTreeNodeRef *nodes =
        model->features || definitions->run->settings.nodes ? define_nodes(definitions) : nullptr;

    OTF2_StringRef first_thread_name = define_string(definitions, "Master thread");
    for (guint32 thread = 1; thread < model->thread_count; thread++)
        define_numbered_string(definitions, "OMP thread ", thread);
    for (guint32 task = 0; task < definitions->run->task_count; task++) {
        OTF2_GlobalDefWriter_WriteLocationGroup(
            writer, task, define_numbered_string(definitions, "MPI Rank ", task),
            OTF2_LOCATION_GROUP_TYPE_PROCESS,
            nodes ? nodes[instrument_get_node(model, task)] : MACHINE,
            OTF2_UNDEFINED_LOCATION_GROUP);
        for (guint32 thread = 0; thread < model->thread_count; thread++)
            OTF2_GlobalDefWriter_WriteLocation(
                writer, get_location_id(task, thread), first_thread_name + thread,
                OTF2_LOCATION_TYPE_CPU_THREAD,
                *archive_get_event_count(definitions->archive, task, thread), task);
    }
}

/* Communicators */

typedef struct {
    DefinitionWriter *definitions;
    OTF2_Paradigm paradigm;
    OTF2_GroupRef group_count;
    OTF2_CommRef communicator_count;
    guint64 *members; /* of the next group; has an element for each location */
} GroupWriter;

static OTF2_GroupRef define_group(GroupWriter *groups, OTF2_GroupType type, guint32 size)
{
    OTF2_GlobalDefWriter_WriteGroup(groups->definitions->writer, groups->group_count,
                                    groups->definitions->empty, type, groups->paradigm,
                                    OTF2_GROUP_FLAG_NONE, size, groups->members);
    return groups->group_count++;
}

/* The group of the indices [`first`, `first` + `size`) in the paradigm's locations. */
static OTF2_GroupRef define_range(GroupWriter *groups, guint32 first, guint32 size)
{
    for (guint32 rank = 0; rank < size; rank++)
        groups->members[rank] = first + rank;
    return define_group(groups, OTF2_GROUP_TYPE_COMM_GROUP, size);
}

/* The first `thread_count` threads of each task. The paradigm's other groups must follow. */
static void define_paradigm_locations(GroupWriter *groups, OTF2_Paradigm paradigm,
                                      guint32 thread_count)
{
    guint32 size = groups->definitions->run->task_count * thread_count;
    groups->paradigm = paradigm;
    for (guint32 i = 0; i < size; i++)
        groups->members[i] = get_location_id(i / thread_count, i % thread_count);
    define_group(groups, OTF2_GROUP_TYPE_COMM_LOCATIONS, size);
}

static OTF2_CommRef define_communicator(GroupWriter *groups, OTF2_StringRef name,
                                        OTF2_GroupRef group, OTF2_CommRef parent)
{
    OTF2_GlobalDefWriter_WriteComm(groups->definitions->writer, groups->communicator_count, name,
                                   group, parent, OTF2_COMM_FLAG_NONE);
    return groups->communicator_count++;
}

static void define_mpi_communicators(GroupWriter *groups)
{
    DefinitionWriter *definitions = groups->definitions;
    define_paradigm_locations(groups, OTF2_PARADIGM_MPI, 1);
    OTF2_GroupRef id = define_range(groups, 0, definitions->run->task_count);
    define_communicator(groups, define_string(definitions, "MPI_COMM_WORLD"), id,
                        OTF2_UNDEFINED_COMM);
    const Communicators *communicators = definitions->model->communicators;
    for (guint32 number = 1; number < communicators->count; number++) {
        const Group *group = communicators->groups[number];
        for (guint32 rank = 0; rank < group->size; rank++)
            groups->members[rank] = group->members[rank];
        id = define_group(groups, OTF2_GROUP_TYPE_COMM_GROUP, group->size);
        define_communicator(groups, define_numbered_string(definitions, "comm_", number), id,
                            COMM_WORLD);
    }
}

static void define_thread_teams(GroupWriter *groups)
{
    DefinitionWriter *definitions = groups->definitions;
    guint32 thread_count = definitions->model->thread_count;
    define_paradigm_locations(groups, OTF2_PARADIGM_OPENMP, thread_count);
    for (guint32 task = 0; task < definitions->run->task_count; task++) {
        OTF2_GroupRef id = define_range(groups, task * thread_count, thread_count);
        define_communicator(groups, define_numbered_string(definitions, "Thread team ", task), id,
                            OTF2_UNDEFINED_COMM);
    }
}

static void define_process_topology(GroupWriter *groups)
{
    DefinitionWriter *definitions = groups->definitions;
    OTF2_GlobalDefWriter *writer = definitions->writer;
    guint32 thread_count = definitions->model->thread_count;
    guint32 location_count = definitions->run->task_count * thread_count;
    define_paradigm_locations(groups, OTF2_PARADIGM_MEASUREMENT_SYSTEM, thread_count);
    OTF2_GroupRef id = define_range(groups, 0, location_count);
    OTF2_CommRef communicator =
        define_communicator(groups, define_string(definitions, "Process x Threads CPU Locations"),
                            id, OTF2_UNDEFINED_COMM);
    OTF2_GlobalDefWriter_WriteCartDimension(writer, 0, define_string(definitions, "Process"),
                                            definitions->run->task_count, OTF2_CART_PERIODIC_FALSE);
    OTF2_GlobalDefWriter_WriteCartDimension(writer, 1, define_string(definitions, "Thread"),
                                            thread_count, OTF2_CART_PERIODIC_FALSE);
    OTF2_GlobalDefWriter_WriteCartTopology(writer, 0,
                                           define_string(definitions, "Process x Thread"),
                                           communicator, 2, (OTF2_CartDimensionRef[]){0, 1});
    for (guint32 rank = 0; rank < location_count; rank++)
        OTF2_GlobalDefWriter_WriteCartCoordinate(
            writer, 0, rank, 2, (guint32[]){rank / thread_count, rank % thread_count});
}

void define_communicators(DefinitionWriter *definitions)
{
    const InstrumentModel *model = definitions->model;
    g_autofree guint64 *members =
        g_new(guint64, (gsize)definitions->run->task_count * model->thread_count);
    GroupWriter groups = {.definitions = definitions, .members = members};
    define_mpi_communicators(&groups);
    if (instrument_has(model, FEATURE_THREADS))
        define_thread_teams(&groups);
    if (instrument_has(model, FEATURE_STARTUP)) {
        groups.paradigm = OTF2_PARADIGM_MPI;
        OTF2_GroupRef self = define_group(&groups, OTF2_GROUP_TYPE_COMM_SELF, 0);
        define_communicator(&groups, define_string(definitions, "MPI_COMM_SELF"), self,
                            OTF2_UNDEFINED_COMM);
        define_process_topology(&groups);
    }
}
